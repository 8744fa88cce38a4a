/*
 * The one model of the scheduler that every view shares. It pulls tracepoints from a session,
 * follows each task between sleeping, waiting and running, and hands out what happened, in order.
 *
 *	while (scheduler__next(scheduler, &event))
 *
 * An interval is broken if events were lost within it, or if the events around it contradict each
 * other, as they do in a recording of some tasks only. Its length is then not to be trusted.
 */
#pragma once

#include "util/sched/task.h"
#include "util/system/cpu_map.h"

struct sched_cpu {
	struct sched_task *idle;
	struct sched_task *current; /* NULL until its first switch */
	uint64_t since; /* the time of its last switch, or 0 */
	bool lost_events; /* since then */
	int32_t busy_tid; /* the last task but the idle one that an event came from, or 0 */
	uint64_t last_event; /* its time: a recorder stops one CPU after the other */
	uint64_t last_wakeup; /* the time of the last one that was made here */
};

struct sched_event {
	enum { SCHED_SWITCH, SCHED_WAKEUP, SCHED_MIGRATION, SCHED_RUNTIME, SCHED_LOSS } kind;
	uint64_t time;
	uint32_t cpu; /* where it was recorded; for a loss, perhaps NO_CPU */
	const struct resolved_sample *sample; /* NULL for a loss */
	struct sched_task *task; /* the one that leaves, is woken, is moved or has run */
	union {
		struct {
			struct sched_task *next; /* its wait has just ended */
			struct task_wait wait; /* what led to the run that ends here */
			uint64_t start; /* of that run; 0 if it began before the trace */
			bool is_broken;
			char state;
			int32_t priority;
			struct payload next_comm; /* as the tracepoint has it */
		} change;
		struct {
			uint32_t from, to;
		} migration;
		uint64_t runtime; /* as the kernel accounted it */
		uint64_t lost;
	};
};

struct scheduler {
	struct session *session;
	struct sched_tasks tasks;
	VECTOR(struct sched_cpu) cpus; /* all that the recorded machine had */
	VECTOR(struct sched_decoder) decoders; /* by event */
	bool has[TRACEPOINT_KINDS], ignores[TRACEPOINT_KINDS];
	bool may_omit_cpus;
	uint64_t first_time, now; /* of the scheduler's events */
	uint64_t last_loss; /* its time, or 0 */
	uint64_t switches, broken_runs, missing_wakeups, misfits;
	uint64_t first_misfit; /* its offset */
	struct error *failure;
};

/* Fails if the recording holds no context switches. */
MUST_CHECK struct error *scheduler__new(struct session *session, struct scheduler **scheduler);
void scheduler__delete(struct scheduler *scheduler);
DEFINE_OWNED(scheduler)

/* Saves the time that it takes to read a tracepoint of which a view has no need. */
void scheduler__ignore(struct scheduler *scheduler, enum sched_tracepoint kind);

/* Whether nothing so far suggests that an event is missing. */
static inline bool scheduler__is_complete(const struct scheduler *scheduler)
{
	return !scheduler->broken_runs && !scheduler->last_loss && !scheduler->may_omit_cpus;
}

/* False at the end, and where the recording is damaged: what came before is still good. */
bool scheduler__next(struct scheduler *scheduler, struct sched_event *event);

/* The task in whose context an event was recorded; NULL if it had already given up its id. */
struct sched_task *scheduler__actor(struct scheduler *scheduler, const struct sched_event *event);

/*
 * At the end, for a CPU that never switched: the task that its events came from, or else its idle
 * task, if the trace is one that would have shown any other. Otherwise NULL.
 */
const struct sched_task *scheduler__sole_task(struct scheduler *scheduler, uint32_t number);

/* At the end: warns if the set holds a CPU that the recorded machine lacked. */
void scheduler__warn_absent_cpus(const struct scheduler *scheduler, const struct cpu_map *cpus);

/* Call at the end: warns of broken intervals, and returns the error that ended the reading. */
MUST_CHECK struct error *scheduler__conclude(struct scheduler *scheduler);

/* Whether a wait that has ended tells how long the task was ready but not running. */
static inline bool task_wait__has_delay(const struct task_wait *wait)
{
	return wait->ready && wait->arrived;
}
