/*
 * Why tasks were late, for "sched why": who held the CPU while they waited for it. Every run of
 * every CPU is kept, and a wait is laid over the runs in logarithmic time however many it spans.
 */
#pragma once

#include "util/sched/scheduler.h"

struct culprit_options {
	struct u32_vector ids; /* of the threads or processes whose waits count, ... */
	struct text_list comms; /* ... or their names; all tasks if both are empty */
	struct filter *filter; /* by the time and the CPU at which a wait ends, and by its owner */
	const struct attribute *by; /* what tells owners apart; NULL for user and container */
	uint64_t worst_count;
};

void culprit_options__deinit(struct culprit_options *options);

/* A stretch of a wait in the queue of one CPU. */
struct queue_stay {
	uint64_t start, end;
	uint32_t cpu;
};

DEFINE_VECTOR(queue_stays, struct queue_stay);

struct long_wait {
	const struct sched_task *task;
	struct task_wait wait;
	bool is_unfinished; /* the trace ended first */
	struct queue_stays stays;
};

struct blame {
	const struct sched_task
		*task; /* NULL where events are missing; any one of the idle tasks */
	uint64_t time;
	const struct name
		*quota; /* in place of a task: the cgroup that throttled the one waiting */
};

/* The longest first. */
DEFINE_VECTOR(blame_list, struct blame);

/* The blame of the tasks that had one owner at their end. */
struct owner_blame {
	struct blame blame; /* with one of them */
	const struct name *label; /* NULL if that is no task, or the idle one */
};

DEFINE_VECTOR(owner_blames, struct owner_blame);

struct idle_elsewhere {
	uint32_t cpus; /* how many were idle for some of the time */
	uint32_t cpu; /* the one that was idle the longest, ... */
	uint64_t time; /* ... and for how long */
};

struct culprits {
	struct scheduler *scheduler;
	const struct culprit_options *options;
	VECTOR(struct long_wait) worst; /* the longest first */
	struct blame_list totals, quotas; /* the second are among the first */
	struct owner_blames owners; /* the longest first; none if the trace has no owners */
	uint64_t waits, delay; /* in all */
	uint64_t broken_waits; /* left out */

	VECTOR(struct long_wait) undecided; /* of tasks whose owner was not known yet */
	VECTOR(struct cpu_history) histories;
	VECTOR(struct queue_stays)
	open_stays; /* by task: those of its current wait that are over */
};

/* Reads the trace to its end. */
void culprits__init(struct culprits *culprits, struct scheduler *scheduler,
		    const struct culprit_options *options);
void culprits__deinit(struct culprits *culprits);

/* Warns of the ids and names that no task in the trace has. */
void culprits__warn_unmatched(const struct culprits *culprits);

/* Fills an empty list with those who held the CPU during a wait. */
void culprits__blame(const struct culprits *culprits, const struct long_wait *wait,
		     struct blame_list *holders);
struct idle_elsewhere culprits__idle_elsewhere(const struct culprits *culprits,
					       const struct long_wait *wait);

static inline uint64_t long_wait__delay(const struct long_wait *wait)
{
	return wait->wait.arrived - wait->wait.ready;
}
