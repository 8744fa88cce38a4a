/* One run of stat: open the counters, start the workload, and wait for a reason to stop. */
#pragma once

#include "util/event/control.h"
#include "util/stat/aggregation.h"
#include "util/stat/counts.h"
#include "util/stat/cpu_times.h"

struct interval_listener {
	/* 'time' counts from the start of the run. */
	struct error *(*report)(struct interval_listener *listener, const struct counts *counts,
				uint64_t time);
};

/* Times are in nanoseconds, and 0 means none. */
struct run_settings {
	struct evlist *evlist;
	const struct target *target;
	struct aggregation *aggregation;
	struct workload_options workload; /* argv is NULL without one */
	bool no_inherit;
	bool no_scale;
	bool start_disabled;
	uint64_t delay; /* after which the events are enabled */
	uint64_t timeout;
	uint64_t interval;
	uint64_t interval_count;
	struct interval_listener *listener;
	struct count_writer *writer; /* or NULL */
	struct control *control;
	int signal_fd; /* yields a siginfo_t for each signal that asks us to stop */
	const struct log *log;
};

struct run_outcome {
	int exit_status; /* of the workload, unless a limit of ours ended it */
	int fatal_signal; /* the same; 0 if it exited */
	bool interrupted; /* by a signal to us, or by "stop" */
	bool has_usage;
	struct cpu_times usage;
};

/* Adds the whole run to 'total'. */
MUST_CHECK struct error *stat_run(const struct run_settings *settings, struct counts *total,
				  struct run_outcome *outcome);
