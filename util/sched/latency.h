/* How long tasks waited for a CPU, added up by command, thread or owner. */
#pragma once

#include "util/sched/scheduler.h"

enum latency_key {
	LATENCY_AVERAGE,
	LATENCY_MAXIMUM,
	LATENCY_COUNT,
	LATENCY_RUNTIME,
	LATENCY_TID,
	LATENCY_KEYS
};

struct latency_options {
	const struct attribute *by; /* the user, cgroup or container; or NULL for the command */
	bool by_thread;
	enum latency_key keys[LATENCY_KEYS]; /* to sort by: the largest first, but the lowest tid */
	size_t key_count;
	bool percentiles;
	struct filter *filter; /* by time, CPU and owner */
};

struct latency_row {
	const struct sched_task *task; /* the first of them */
	struct task_owner owner; /* while reading */
	const struct name *label; /* the comm, or the owner's name */
	uint32_t tasks;
	uint64_t runtime;
	uint64_t count, total; /* of the delays */
	uint64_t throttled; /* of that total */
	uint64_t maximum, maximum_end;
	uint64_t broken; /* delays that are left out */
	struct u64_vector delays; /* in rising order; only for percentiles */
};

struct sched_latency {
	struct scheduler *scheduler;
	const struct latency_options *options;
	bool follows_owners;
	VECTOR(struct latency_row) rows; /* sorted; none without a delay */
	struct u32_vector
		current_rows; /* while reading, by task: one more than the index of its row */
};

/* Appends the keys of a list such as "max,avg". */
MUST_CHECK struct error *latency_options__parse_keys(struct latency_options *options,
						     const struct text_list *names);

/* Reads the trace to its end. */
void sched_latency__init(struct sched_latency *latency, struct scheduler *scheduler,
			 const struct latency_options *options);
void sched_latency__deinit(struct sched_latency *latency);

static inline uint64_t latency_row__average(const struct latency_row *row)
{
	return row->count ? row->total / row->count : 0;
}

/* The smallest delay that so many percent of the delays do not exceed. */
uint64_t latency_row__percentile(const struct latency_row *row, unsigned int percent);
