/* Prints the summary of "sched timehist". */
#pragma once

#include "util/sched/summary.h"

struct summary_style {
	bool of_idle_time; /* its runs are the idle times that followed each task */
	bool tasks_only; /* some tasks were left out, so totals would mislead */
	uint64_t duration; /* of what it covers */
	const bool *covers_cpu;
	size_t cpu_count;
};

/* The summary must be sorted. */
void sched_summary__print(const struct sched_summary *summary, const struct summary_style *style,
			  struct output *out);
