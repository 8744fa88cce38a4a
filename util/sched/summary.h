/* Run times by task and idle times by CPU, for the summaries of "sched timehist". */
#pragma once

#include "util/sched/scheduler.h"

/* A zeroed one is empty. */
struct run_statistics {
	uint64_t count; /* of all runs */
	uint64_t measured; /* of those whose length is known, which the rest is about */
	uint64_t total, minimum, maximum;
	double mean, squared_deviations;
};

struct task_summary {
	const struct sched_task *task; /* NULL if it has no runs */
	struct run_statistics runs;
	uint64_t broken_runs;
	uint64_t migrations;
};

/* How long a CPU stood idle after tasks had gone to sleep by one call chain. */
struct idle_chain {
	uint32_t cpu;
	const struct name *chain;
	uint64_t time, count;
};

/* A zeroed summary is empty. */
struct sched_summary {
	VECTOR(struct task_summary) tasks; /* by index, until it is sorted */
	struct u64_vector idle_times; /* by CPU */
	VECTOR(struct idle_chain) idle_chains;
	struct id_map idle_chain_places;
	uint64_t switches;
};

void sched_summary__deinit(struct sched_summary *summary);

/* Counts the run that a switch ends, for a task; 'length' is the part of it that is of interest. */
void sched_summary__add_run(struct sched_summary *summary, const struct sched_task *task,
			    const struct sched_event *event, uint64_t length);
void sched_summary__add_migration(struct sched_summary *summary, const struct sched_task *task);
/* 'chain' may be NULL. */
void sched_summary__add_idle(struct sched_summary *summary, uint32_t cpu, const struct name *chain,
			     uint64_t length);

/* Drops the tasks without runs and orders the rest by id; and the chains by CPU, longest first. */
void sched_summary__sort(struct sched_summary *summary);

/* The standard error of the mean, in percent of the mean. */
double run_statistics__relative_error(const struct run_statistics *runs);
