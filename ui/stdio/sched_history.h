/* Runs "sched timehist": chooses the events, and feeds them to its rows and to its summary. */
#pragma once

#include "ui/stdio/sched_timehist.h"
#include "util/session/time_ranges.h"
#include "util/system/cpu_map.h"

struct history_options {
	struct timehist_style style;
	bool rows, summary;
	bool idle_only;
	struct filter *filter; /* by CPU, process and thread */
	struct time_ranges times;
	bool by_priority;
	struct cpu_map priorities;
};

/* Reads the trace to its end. */
void sched_history__print(struct scheduler *scheduler, const struct history_options *options,
			  struct output *out);
