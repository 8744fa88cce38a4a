/* The runs of one invocation of stat, and the hooks around them. */
#pragma once

#include "ui/stdio/stat/stat_output.h"

/* From the command line. */
struct stat_runs {
	struct run_settings run;
	struct stat_output output;
	enum aggregation_mode aggregation;
	bool no_merge;
	bool hybrid_merge;
	uint64_t repeat; /* 0 for ever, with a result after each run */
	bool summary; /* a result after the intervals */
	bool sync;
	const char *pre, *post; /* shell commands, or NULL */
	const char *control; /* or NULL */
};

/* Sets the command's exit status to the workload's. */
MUST_CHECK struct error *stat_runs__run(struct stat_runs *runs, struct command *command);
