#include "ui/export/trace_event.h"

#include "util/sched/scheduler.h"

/* The CPUs are drawn as the threads of a process, with ids that the kernel never gives out. */
enum { CPUS_PID = 1 << 30, FIRST_CPU_TID = CPUS_PID + 1 };

struct track {
	int32_t pid, tid;
};

struct timeline {
	struct scheduler *scheduler;
	struct filter *filter;
	struct output *out;
	VECTOR(struct track) tracks; /* by task; fixed by its first run, and zero until then */
};

static void write_key(struct output *out, const char *key)
{
	output__text(out, ",\"");
	output__text(out, key);
	output__text(out, "\":");
}

static void write_number(struct output *out, const char *key, int64_t value)
{
	write_key(out, key);
	output__signed(out, value, 0);
}

static void write_text(struct output *out, const char *key, const char *text)
{
	write_key(out, key);
	output__json_string(out, text, strlen(text));
}

static void write_microseconds(struct output *out, const char *key, uint64_t nanoseconds)
{
	write_key(out, key);
	output__unsigned(out, nanoseconds / NSEC_PER_USEC, 0);
	output__char(out, '.');
	output__zero_padded(out, nanoseconds % NSEC_PER_USEC, 3);
}

static void begin_event(struct output *out, char phase, const char *name, struct track track)
{
	output__text(out, ",\n{\"ph\":\"");
	output__char(out, phase);
	output__char(out, '"');
	write_text(out, "name", name);
	write_number(out, "pid", track.pid);
	write_number(out, "tid", track.tid);
}

/* Leaves the event's arguments open, after the first. */
static void begin_slice(struct output *out, const char *name, struct track track, uint64_t start,
			uint64_t end, uint32_t cpu)
{
	begin_event(out, 'X', name, track);
	write_microseconds(out, "ts", start);
	write_microseconds(out, "dur", end - start);
	output__text(out, ",\"args\":{\"cpu\":");
	output__unsigned(out, cpu, 0);
}

static void name_track(struct output *out, const char *kind, struct track track, const char *name)
{
	begin_event(out, 'M', kind, track);
	output__text(out, ",\"args\":{\"name\":");
	output__json_string(out, name, strlen(name));
	output__text(out, "}}");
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
	struct output *out = timeline->out;

	if (!task_wait__has_delay(wait) || wait->ready_is_broken ||
	    !is_chosen(timeline, task, wait->arrived, task->cpu))
		return;
	begin_slice(out, wait->preempted ? "Preempted" : "Runnable", track_of(timeline, task),
		    wait->ready, wait->arrived, task->cpu);
	if (wait->waker) {
		write_text(out, "waker", wait->waker_comm->raw);
		write_number(out, "waker_tid", wait->waker->tid);
	}
	output__text(out, "}}");
}

/* 'state' is 0 for a run that outlasts the trace. */
static void write_run(struct timeline *timeline, const struct sched_task *task, uint32_t cpu,
		      uint64_t start, char state)
{
	struct session *session = timeline->scheduler->session;
	const uint64_t end = timeline->scheduler->cpus.items[cpu].last_event;
	struct output *out = timeline->out;

	if (!is_chosen(timeline, task, end, cpu))
		return;

	const struct track track = track_of(timeline, task);

	begin_slice(out, task->comm->raw, track_of_cpu(cpu), start, end, cpu);
	write_number(out, "pid", track.pid);
	write_number(out, "tid", track.tid);
	if (task->uid != NO_UID)
		write_text(
			out, "user",
			user_table__name(&session->machine.users, &session->names, task->uid)->raw);
	if (task->cgroup)
		write_text(out, "cgroup", task->cgroup->raw);
	output__text(out, "}}");
	begin_slice(out, "Running", track, start, end, cpu);
	if (state)
		write_text(out, "end_state", (char[]){ state, '\0' });
	output__text(out, "}}");
}

static void write_event(struct timeline *timeline, const struct sched_event *event)
{
	struct output *out = timeline->out;

	if (event->kind == SCHED_SWITCH) {
		if (!event->change.is_broken)
			write_run(timeline, event->task, event->cpu,
				  event->change.start ?: timeline->scheduler->first_time,
				  event->change.state);
		write_wait(timeline, event->change.next);
	} else if (event->kind == SCHED_LOSS) {
		begin_event(out, 'i', "Events lost",
			    track_of_cpu(event->cpu == NO_CPU ? 0 : event->cpu));
		write_microseconds(out, "ts", event->time);
		output__text(out, ",\"args\":{\"count\":");
		output__unsigned(out, event->lost, 0);
		output__text(out, "}}");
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
	name_track(timeline->out, "thread_name", track_of_cpu(number), name);
}

static void name_tasks(const struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->tracks.count; i++) {
		const struct track track = timeline->tracks.items[i];
		const char *comm = timeline->scheduler->tasks.all.items[i]->comm->raw;

		if (track.tid)
			name_track(timeline->out, "thread_name", track, comm);
		if (track.tid && track.tid == track.pid)
			name_track(timeline->out, "process_name", track, comm);
	}
}

struct error *trace_event__write(struct session *session, struct filter *filter, struct output *out)
{
	OWNED(scheduler) scheduler = NULL;
	struct sched_event event;

	if (filter__uses(filter, ATTRIBUTE_DSO) || filter__uses(filter, ATTRIBUTE_SYMBOL))
		return error__usage("a scheduler timeline cannot be filtered by object or symbol");
	TRY(scheduler__new(session, &scheduler));

	struct timeline timeline = { scheduler, filter, out };

	output__printf(out,
		       "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
		       "{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":%d,\"args\":{\"sort_"
		       "index\":-1}}",
		       CPUS_PID);
	name_track(out, "process_name", track_of_cpu(0), "CPUs");
	while (!out->write_error && scheduler__next(scheduler, &event))
		write_event(&timeline, &event);
	for (uint32_t cpu = 0; cpu < scheduler->cpus.count; cpu++)
		finish_cpu(&timeline, cpu);
	name_tasks(&timeline);
	output__text(out, "\n]}\n");
	vector__deinit(&timeline.tracks);
	return scheduler__conclude(scheduler);
}
