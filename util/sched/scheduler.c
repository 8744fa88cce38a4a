#include "util/sched/scheduler.h"

#include <inttypes.h>

static void add_decoders(struct scheduler *scheduler)
{
	const struct recording *recording = scheduler->session->recording;

	while (scheduler->decoders.count < recording->events.count) {
		const struct recorded_event *event =
			recording->events.items[scheduler->decoders.count];
		struct sched_decoder *decoder = vector__append(&scheduler->decoders);

		sched_decoder__init(decoder, scheduler->session, event);
		scheduler->has[decoder->kind] = true;
	}
}

static struct error *check_events(const struct scheduler *scheduler)
{
	const uint64_t needed = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	const struct recording *recording = scheduler->session->recording;
	const char *name = reader__name(scheduler->session->reader);

	if (recording->unfinished && recording__sample_type(recording) & PERF_SAMPLE_RAW &&
	    !recording->features[FEATURE_TRACING_DATA].present)
		return error__hint(
			error__new("%s is unfinished, and lacks the formats of its tracepoints",
				   name),
			"upstream perf writes them last; our 'perf sched record' writes them "
			"first");
	if (!scheduler->has[TRACEPOINT_SWITCH])
		return error__hint(error__new("%s holds no usable sched:sched_switch events", name),
				   "record with 'perf sched record'");
	vector__for_each (event, &recording->events) {
		if (scheduler->decoders.items[(*event)->index].kind != TRACEPOINT_OTHER &&
		    ((*event)->attr.sample_type & needed) != needed)
			return error__hint(
				error__new("the scheduler events of %s lack a time or a CPU", name),
				"record with -T --sample-cpu");
	}
	return NULL;
}

/* The command line is all that tells whether a recording was confined to some CPUs. */
static bool may_omit_cpus(const struct recording *recording)
{
	vector__for_each (word, &recording->command_line) {
		if (text__after(*word, "-C") || text__after(*word, "--cpu"))
			return true;
	}
	return recording->cpus_online < recording->cpus_available;
}

struct error *scheduler__new(struct session *session, struct scheduler **made)
{
	OWNED(scheduler) scheduler = xcalloc(1, sizeof(*scheduler));

	scheduler->session = session;
	scheduler->tasks.session = session;
	scheduler->tasks.in_pid_namespace = session->recording->traits & TRAIT_PID_NAMESPACE;
	scheduler->ignores[TRACEPOINT_OTHER] = true;
	scheduler->may_omit_cpus = may_omit_cpus(session->recording);
	vector__extend(&scheduler->cpus,
		       MIN(session->recording->cpus_available, (uint32_t)CPU_LIMIT));
	add_decoders(scheduler);
	TRY(check_events(scheduler));
	/* Where both were recorded, they tell of the same wakeups. */
	if (scheduler->has[TRACEPOINT_WAKING])
		scheduler__ignore(scheduler, TRACEPOINT_WAKEUP);
	*made = STEAL(scheduler);
	return NULL;
}

void scheduler__delete(struct scheduler *scheduler)
{
	if (!scheduler)
		return;
	sched_tasks__deinit(&scheduler->tasks);
	vector__deinit(&scheduler->cpus);
	vector__deinit(&scheduler->decoders);
	error__delete(scheduler->failure);
	free(scheduler);
}

void scheduler__ignore(struct scheduler *scheduler, enum sched_tracepoint kind)
{
	const struct session *session = scheduler->session;

	scheduler->ignores[kind] = true;
	for (size_t i = 0; i < scheduler->decoders.count; i++) {
		if (scheduler->decoders.items[i].kind == kind)
			reader__ignore_samples(session->reader,
					       session->recording->events.items[i]);
	}
}

static inline struct sched_task *task_on(struct scheduler *scheduler, uint32_t cpu_number,
					 int32_t tid)
{
	struct sched_cpu *cpu = &scheduler->cpus.items[cpu_number];

	if (tid == 0)
		return cpu->idle ? cpu->idle : (cpu->idle = sched_tasks__add(&scheduler->tasks, 0));

	struct sched_task *task =
		cpu->current && cpu->current->kernel_tid == tid && !cpu->current->exited
			? cpu->current
			: sched_tasks__find(&scheduler->tasks, tid);

	return task && task->state != TASK_DEAD ? task : sched_tasks__add(&scheduler->tasks, tid);
}

static void follow_comm(struct scheduler *scheduler, struct sched_task *task, struct payload comm)
{
	if (comm.size != task->comm->raw_length ||
	    memcmp(comm.bytes, task->comm->raw, comm.size) != 0)
		task->comm = names__add_bytes(&scheduler->session->names, (const char *)comm.bytes,
					      comm.size);
}

static inline struct sched_task *named_task(struct scheduler *scheduler, uint32_t cpu,
					    const struct task_fields *fields,
					    struct payload payload)
{
	struct sched_task *task =
		task_on(scheduler, cpu, (int32_t)payload__number(payload, fields->tid));

	if (!task->comm_is_tracked)
		follow_comm(scheduler, task, payload__text(payload, fields->comm));
	return task;
}

/* Only its own samples tell a task's user and cgroup. An exiting one has left its cgroup. */
static void learn_from_sample(struct sched_task *task, const struct resolved_sample *sample)
{
	if (sample->tid != task->tid || task->exited || sched_task__is_idle(task))
		return;
	task->pid = sample->pid;
	task->owner.uid = sample->uid;
	if (sample->cgroup)
		task->owner = (struct task_owner){ sample->uid, sample->cgroup, sample->container };
}

/* A sample has the ids of the recorder's pid namespace, but its tracepoint has the kernel's. */
static inline int32_t kernel_tid_of(const struct scheduler *scheduler,
				    const struct resolved_sample *sample)
{
	enum { COMMON_PID = 4 };

	if (LIKELY(!scheduler->tasks.in_pid_namespace) ||
	    sample->fields->raw_size < COMMON_PID + sizeof(int32_t))
		return sample->tid;
	return (int32_t)load_u32(sample->fields->raw + COMMON_PID);
}

struct sched_task *scheduler__actor(struct scheduler *scheduler, const struct sched_event *event)
{
	const struct resolved_sample *sample = event->sample;

	if (sample->tid < 0)
		return scheduler->cpus.items[event->cpu].current;

	struct sched_task *task = task_on(scheduler, event->cpu, kernel_tid_of(scheduler, sample));

	if (!task->comm->raw_length)
		task->comm = sample->comm;
	learn_from_sample(task, sample);
	return task;
}

static enum task_state state_after_switch(char letter)
{
	if (letter == 'R')
		return TASK_PREEMPTED;
	return letter == 'X' || letter == 'Z' || letter == 'x' ? TASK_DEAD : TASK_SLEEPING;
}

static void leave_cpu(struct sched_task *task, const struct sched_event *event)
{
	task->state = state_after_switch(event->change.state);
	task->exited |= task->state == TASK_DEAD;
	task->cpu = event->cpu;
	task->wait = (struct task_wait){ .left = event->time };
	if (task->state == TASK_PREEMPTED) {
		task->wait.ready = event->time;
		task->wait.preempted = true;
	}
}

/*
 * Whether a waiting task may have had a CPU and slept again, with no record of it. A recording of
 * some tasks sees a stranger only when it takes over from one of them.
 */
static bool may_have_run_unseen(const struct scheduler *scheduler, const struct sched_task *task,
				uint32_t cpu)
{
	const bool is_stranger = !task->comm_is_tracked && !task->wait.left;

	if (is_stranger && (scheduler->broken_runs || !scheduler->cpus.items[cpu].since))
		return true;
	return scheduler->may_omit_cpus && scheduler->has[TRACEPOINT_MIGRATION] &&
	       task->cpu != NO_CPU && task->cpu != cpu;
}

static void enter_cpu(struct scheduler *scheduler, struct sched_task *task,
		      const struct sched_event *event)
{
	struct task_wait *wait = &task->wait;

	/* Its last switch-out is missing. */
	if (task->state == TASK_RUNNING)
		*wait = (struct task_wait){};
	/* A wakeup can overtake the switch-out, which is then where the wait begins. */
	if (task->state == TASK_SLEEPING && task->woken_early && scheduler__is_complete(scheduler))
		wait->ready = wait->left;
	scheduler->missing_wakeups += task->state == TASK_SLEEPING && !wait->ready;
	task->woken_early = false;
	wait->arrived = event->time;
	wait->left_is_broken |= wait->left && wait->left < scheduler->last_loss;
	wait->ready_is_broken |= wait->ready && (wait->ready < scheduler->last_loss ||
						 may_have_run_unseen(scheduler, task, event->cpu));
	task->state = TASK_RUNNING;
	task->cpu = event->cpu;
}

static void take_switch(struct scheduler *scheduler, const struct sched_decoder *decoder,
			struct payload payload, struct sched_event *event)
{
	struct sched_cpu *cpu = &scheduler->cpus.items[event->cpu];
	struct sched_task *task = event->task;
	const bool was_seen_arriving =
		cpu->current == task && task->state == TASK_RUNNING && task->cpu == event->cpu;

	event->kind = SCHED_SWITCH;
	event->change.next = named_task(scheduler, event->cpu, &decoder->next, payload);
	event->change.next_comm = payload__array(payload, decoder->next.comm);
	event->change.wait = was_seen_arriving ? task->wait : (struct task_wait){};
	event->change.start = cpu->since;
	event->change.is_broken = cpu->lost_events || (cpu->since && !was_seen_arriving);
	event->change.state =
		sched_task__is_idle(task) ? 'R' : sched_decoder__state(decoder, payload);
	event->change.priority = (int32_t)payload__number(payload, decoder->subject.priority);
	scheduler->switches++;
	scheduler->broken_runs += event->change.is_broken;

	leave_cpu(task, event);
	enter_cpu(scheduler, event->change.next, event);
	cpu->current = event->change.next;
	cpu->since = event->time;
	cpu->lost_events = false;
}

static uint32_t cpu_field(struct payload payload, const struct tep_format_field *field)
{
	const uint64_t cpu = payload__number(payload, field);

	return cpu < CPU_LIMIT ? cpu : NO_CPU;
}

/* Waking a task that runs, or that waits for a CPU already, starts no wait. */
static void take_wakeup(struct scheduler *scheduler, const struct sched_decoder *decoder,
			struct payload payload, struct sched_event *event)
{
	struct sched_task *task = event->task;
	const struct sched_task *waker = scheduler__actor(scheduler, event);
	/* A second wakeup means that it ran in between, unrecorded. */
	const bool ran_unseen = task->state == TASK_WOKEN;

	event->kind = SCHED_WAKEUP;
	scheduler->cpus.items[event->cpu].last_wakeup = event->time;
	task->woken_early = task->state == TASK_RUNNING;
	if (task->state != TASK_UNSEEN && task->state != TASK_SLEEPING && !ran_unseen)
		return;
	task->state = TASK_WOKEN;
	task->wait = (struct task_wait){ .left = task->wait.left,
					 .left_is_broken = ran_unseen,
					 .ready = event->time,
					 .waker = waker,
					 .waker_comm = waker ? waker->comm : NULL };
	if (scheduler->may_omit_cpus && decoder->destination)
		task->cpu = cpu_field(payload, decoder->destination);
}

static void take_migration(struct scheduler *scheduler, const struct sched_decoder *decoder,
			   struct payload payload, struct sched_event *event)
{
	struct sched_task *task = event->task;
	const uint32_t from = cpu_field(payload, decoder->value);

	event->kind = SCHED_MIGRATION;
	event->migration.from = from;
	event->migration.to = cpu_field(payload, decoder->destination);
	if (task->state == TASK_RUNNING)
		return;
	task->cpu = event->migration.to;
	/* Unless its waker is placing it, it was queued where it may have run unrecorded. */
	if (scheduler->may_omit_cpus && task->wait.ready &&
	    task->wait.ready != scheduler->cpus.items[event->cpu].last_wakeup)
		task->wait.ready_is_broken |=
			from >= scheduler->cpus.count || !scheduler->cpus.items[from].last_event;
}

static void take_birth(struct scheduler *scheduler, const struct sched_decoder *decoder,
		       struct payload payload, struct sched_event *event)
{
	const struct sched_task *earlier = event->task;

	/* The end of the id's last life went unrecorded; a first run only shows clocks that differ.
	 */
	if (earlier->state != TASK_UNSEEN && !sched_task__is_idle(earlier) &&
	    (earlier->state != TASK_RUNNING || earlier->wait.left || earlier->wait.ready)) {
		event->task = sched_tasks__add(&scheduler->tasks, earlier->kernel_tid);
		if (!event->task->comm_is_tracked)
			event->task->comm = earlier->comm;
	}
	take_wakeup(scheduler, decoder, payload, event);
	event->task->cpu = cpu_field(payload, decoder->destination);

	const struct sched_task *parent = event->task->wait.waker;
	struct task_owner *owner = &event->task->owner;

	if (parent && !owner->cgroup)
		*owner = (struct task_owner){ owner->uid, parent->owner.cgroup,
					      parent->owner.container };
}

static bool take_sample(struct scheduler *scheduler, const struct session_item *item,
			struct sched_event *event)
{
	const struct resolved_sample *sample = item->sample;

	if (UNLIKELY(sample->event->index >= scheduler->decoders.count))
		add_decoders(scheduler);

	const struct sched_decoder *decoder = &scheduler->decoders.items[sample->event->index];
	const struct payload payload = { sample->fields->raw, sample->fields->raw_size };

	if (scheduler->ignores[decoder->kind])
		return false;
	if (UNLIKELY(!payload__fits(payload, decoder->format) || sample->cpu >= CPU_LIMIT ||
		     !sample->time)) {
		if (!scheduler->misfits++)
			scheduler->first_misfit = item->record->offset;
		return false;
	}
	vector__extend(&scheduler->cpus, sample->cpu + 1);

	const int32_t actor = kernel_tid_of(scheduler, sample);

	if (actor > 0)
		scheduler->cpus.items[sample->cpu].busy_tid = actor;
	if (UNLIKELY(scheduler->tasks.in_pid_namespace) && actor > 0 && sample->tid > 0)
		task_on(scheduler, sample->cpu, actor)->tid = sample->tid;
	/* A record that came too late to be sorted must not make an interval negative. */
	scheduler->now = MAX(scheduler->now, sample->time);
	if (UNLIKELY(!scheduler->first_time))
		scheduler->first_time = scheduler->now;

	scheduler->cpus.items[sample->cpu].last_event = scheduler->now;

	event->time = scheduler->now;
	event->cpu = sample->cpu;
	event->sample = sample;
	event->task = named_task(scheduler, sample->cpu, &decoder->subject, payload);
	learn_from_sample(event->task, sample);
	switch (decoder->kind) {
	case TRACEPOINT_SWITCH:
		take_switch(scheduler, decoder, payload, event);
		return true;
	case TRACEPOINT_RUNTIME:
		event->kind = SCHED_RUNTIME;
		event->runtime = payload__number(payload, decoder->value);
		return true;
	case TRACEPOINT_MIGRATION:
		take_migration(scheduler, decoder, payload, event);
		return true;
	case TRACEPOINT_WAKEUP_NEW:
		take_birth(scheduler, decoder, payload, event);
		return true;
	default:
		take_wakeup(scheduler, decoder, payload, event);
		return true;
	}
}

static bool take_loss(struct scheduler *scheduler, const struct record *record,
		      struct sched_event *event)
{
	struct lost_record lost;
	struct sample origin = {};

	if (!record__as_lost(record, &lost))
		return false;

	const bool has_cpu = record__sample_id(record, &origin) && origin.cpu < CPU_LIMIT;

	*event = (struct sched_event){ .kind = SCHED_LOSS,
				       .time = MAX(scheduler->now, record->time),
				       .cpu = has_cpu ? origin.cpu : NO_CPU,
				       .lost = lost.count };
	scheduler->last_loss = MAX(record->time, scheduler->now + 1);
	if (has_cpu) {
		vector__extend(&scheduler->cpus, origin.cpu + 1);
		scheduler->cpus.items[origin.cpu].lost_events = true;
	} else {
		vector__for_each (cpu, &scheduler->cpus)
			cpu->lost_events = true;
	}
	return true;
}

bool scheduler__next(struct scheduler *scheduler, struct sched_event *event)
{
	struct session_item item;

	while (!(scheduler->failure = session__next(scheduler->session, &item)) &&
	       item.kind != SESSION_END) {
		if (LIKELY(item.kind == SESSION_SAMPLE)) {
			if (take_sample(scheduler, &item, event))
				return true;
		} else if (item.kind == SESSION_RECORD) {
			if (item.record->type == PERF_RECORD_LOST &&
			    take_loss(scheduler, item.record, event))
				return true;
			sched_tasks__apply(&scheduler->tasks, item.record);
		}
	}
	return false;
}

const struct sched_task *scheduler__sole_task(struct scheduler *scheduler, uint32_t number)
{
	const struct sched_cpu *cpu = &scheduler->cpus.items[number];

	if (cpu->since || cpu->lost_events)
		return NULL;
	if (!cpu->busy_tid &&
	    !(scheduler__is_complete(scheduler) && scheduler->has[TRACEPOINT_RUNTIME]))
		return NULL;
	return task_on(scheduler, number, cpu->busy_tid);
}

void scheduler__warn_absent_cpus(const struct scheduler *scheduler, const struct cpu_map *cpus)
{
	const int absent = cpu_map__next(cpus, (int)scheduler->cpus.count - 1);

	if (absent >= 0)
		log__warn(scheduler->session->log, "the recorded machine has no CPU %d", absent);
}

/* Even a whole recording lacks the wakeups of the recorder by its own rings. */
static void report_missing_wakeups(const struct scheduler *scheduler)
{
	const bool is_usual =
		scheduler__is_complete(scheduler) &&
		(scheduler->has[TRACEPOINT_WAKING] || scheduler->has[TRACEPOINT_WAKEUP]);

	if (!scheduler->missing_wakeups || scheduler->ignores[TRACEPOINT_WAKING])
		return;
	(is_usual ? log__verbose : log__warn)(
		scheduler->session->log,
		"%" PRIu64 " sleeps ended without a recorded wakeup, so their delays are unknown",
		scheduler->missing_wakeups);
	if (scheduler->may_omit_cpus)
		log__hint(scheduler->session->log,
			  "if some CPUs were not recorded, other delays may be too long; record "
			  "them all, and filter with -C when reading");
}

struct error *scheduler__conclude(struct scheduler *scheduler)
{
	const struct log *log = scheduler->session->log;

	if (!scheduler->switches && !scheduler->failure)
		log__warn(log, "no context switch was recorded");
	if (scheduler->broken_runs) {
		log__warn(log,
			  "events are missing before %" PRIu64 " of %" PRIu64
			  " context switches, so those runs have no known length",
			  scheduler->broken_runs, scheduler->switches);
		if (!scheduler->last_loss)
			log__hint(
				log,
				"a recording of some tasks misses the switches between the others; "
				"'perf sched record' sees all");
	}
	report_missing_wakeups(scheduler);
	if (scheduler->misfits && !scheduler->failure)
		return error__new("%" PRIu64 " scheduler events are damaged and were skipped, the "
				  "first at offset %#" PRIx64 " of %s",
				  scheduler->misfits, scheduler->first_misfit,
				  reader__name(scheduler->session->reader));
	return STEAL(scheduler->failure);
}
