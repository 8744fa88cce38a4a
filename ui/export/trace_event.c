#include "ui/export/trace_event.h"

#include "ui/export/trace_writer.h"
#include "util/sched/scheduler.h"

/* The CPUs are drawn as the threads of a process, with ids that the kernel never gives out. */
enum { CPUS_PID = 1 << 30, FIRST_CPU_TID = CPUS_PID + 1 };

struct timeline {
	struct scheduler *scheduler;
	struct filter *filter;
	struct json *json;
	VECTOR(struct track) tracks; /* by task; fixed by its first run, and zero until then */
};

static void begin_slice(struct json *json, const char *name, struct track track, uint64_t start,
			uint64_t end, uint32_t cpu)
{
	track__begin_slice(track, json, name, start, end);
	json__unsigned(json, "cpu", cpu);
}

static struct track track_of(struct timeline *timeline, const struct sched_task *task)
{
	vector__extend(&timeline->tracks, task->index + 1);

	struct track *track = &timeline->tracks.items[task->index];

	if (!track->tid)
		*track = (struct track){ task->pid > 0 ? task->pid : task->tid, task->tid };
	return *track;
}

static struct track track_of_cpu(uint32_t cpu)
{
	return (struct track){ CPUS_PID, FIRST_CPU_TID + (int32_t)cpu };
}

static bool is_chosen(const struct timeline *timeline, const struct sched_task *task, uint64_t time,
		      uint32_t cpu)
{
	return !sched_task__is_idle(task) && filter__in_range(timeline->filter, time, cpu) &&
	       sched_task__matches(task, timeline->filter);
}

static void write_wait(struct timeline *timeline, const struct sched_task *task)
{
	const struct task_wait *wait = &task->wait;
	struct json *json = timeline->json;

	if (!task_wait__has_delay(wait) || wait->ready_is_broken ||
	    !is_chosen(timeline, task, wait->arrived, task->cpu))
		return;
	begin_slice(json, wait->preempted ? "Preempted" : "Runnable", track_of(timeline, task),
		    wait->ready, wait->arrived, task->cpu);
	if (wait->waker) {
		json__text(json, "waker", wait->waker_comm->raw);
		json__signed(json, "waker_tid", wait->waker->tid);
	}
	track__end_event(json);
}

/* 'state' is 0 for a run that outlasts the trace. */
static void write_run(struct timeline *timeline, const struct sched_task *task, uint32_t cpu,
		      uint64_t start, char state)
{
	struct session *session = timeline->scheduler->session;
	const uint64_t end = timeline->scheduler->cpus.items[cpu].last_event;
	struct json *json = timeline->json;

	if (!is_chosen(timeline, task, end, cpu))
		return;

	const struct track track = track_of(timeline, task);

	begin_slice(json, task->comm->raw, track_of_cpu(cpu), start, end, cpu);
	json__signed(json, "pid", track.pid);
	json__signed(json, "tid", track.tid);
	if (task->owner.uid != NO_UID)
		json__text(
			json, "user",
			user_table__name(&session->machine.users, &session->names, task->owner.uid)
				->raw);
	if (task->owner.cgroup) {
		json__text(json, "cgroup", task->owner.cgroup->raw);
		json__text(json, "container", task->owner.container->raw);
	}
	track__end_event(json);
	begin_slice(json, "Running", track, start, end, cpu);
	if (state)
		json__text(json, "end_state", (char[]){ state, '\0' });
	track__end_event(json);
}

static void write_event(struct timeline *timeline, const struct sched_event *event)
{
	struct json *json = timeline->json;

	if (event->kind == SCHED_SWITCH) {
		if (!event->change.is_broken)
			write_run(timeline, event->task, event->cpu,
				  event->change.start ?: timeline->scheduler->first_time,
				  event->change.state);
		write_wait(timeline, event->change.next);
	} else if (event->kind == SCHED_LOSS) {
		track__begin_instant(track_of_cpu(event->cpu == NO_CPU ? 0 : event->cpu), json,
				     "Events lost", event->time);
		json__unsigned(json, "count", event->lost);
		track__end_event(json);
	}
}

static void finish_cpu(struct timeline *timeline, uint32_t number)
{
	struct scheduler *scheduler = timeline->scheduler;
	const struct sched_cpu *cpu = &scheduler->cpus.items[number];
	const struct sched_task *task = cpu->current ?: scheduler__sole_task(scheduler, number);
	AUTO_FREE char *name = xasprintf("CPU %u", number);

	/* After gaps, the task that came last may be long gone. */
	if (task && !cpu->lost_events && !scheduler->broken_runs)
		write_run(timeline, task, number, cpu->since ?: scheduler->first_time, 0);
	track__name(track_of_cpu(number), timeline->json, "thread_name", name);
}

static void name_tasks(const struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->tracks.count; i++) {
		const struct track track = timeline->tracks.items[i];
		const char *comm = timeline->scheduler->tasks.all.items[i]->comm->raw;

		if (track.tid)
			track__name(track, timeline->json, "thread_name", comm);
		if (track.tid && track.tid == track.pid)
			track__name(track, timeline->json, "process_name", comm);
	}
}

struct error *trace_event__write(struct session *session, struct filter *filter, struct output *out)
{
	OWNED(scheduler) scheduler = NULL;
	struct sched_event event;

	if (filter__uses(filter, ATTRIBUTE_DSO) || filter__uses(filter, ATTRIBUTE_SYMBOL))
		return error__usage("a scheduler timeline cannot be filtered by object or symbol");
	TRY(scheduler__new(session, &scheduler));

	struct json json = { out };
	struct timeline timeline = { scheduler, filter, &json };

	trace_writer__begin(&json);
	track__order((struct track){ CPUS_PID }, &json, "process_sort_index", -1);
	track__name(track_of_cpu(0), &json, "process_name", "CPUs");
	while (!out->write_error && scheduler__next(scheduler, &event))
		write_event(&timeline, &event);
	for (uint32_t cpu = 0; cpu < scheduler->cpus.count; cpu++)
		finish_cpu(&timeline, cpu);
	name_tasks(&timeline);
	trace_writer__end(&json);
	vector__deinit(&timeline.tracks);
	return scheduler__conclude(scheduler);
}
