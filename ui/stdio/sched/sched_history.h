/* Runs "sched timehist": chooses the events, and feeds them to its rows and to its summary. */
#pragma once

#include "ui/stdio/sched/sched_timehist.h"
#include "util/resolve/time_ranges.h"
#include "util/system/cpu_map.h"

struct history_options {
	struct timehist_style style;
	bool rows, summary;
	bool idle_only;
	struct filter *filter; /* by CPU, process and thread */
	struct time_ranges times;
	const char *priority_list; /* or NULL */
	struct cpu_map priorities, seen_priorities;
};

/* Reads the trace to its end, and notes in the options which times and priorities it met. */
void sched_history__print(struct scheduler *scheduler, struct history_options *options,
			  struct output *out);

void history_options__warn_unmatched(const struct history_options *options,
				     const struct scheduler *scheduler);
