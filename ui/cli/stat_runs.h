/* The runs of one invocation of stat, and the hooks around them. */
#pragma once

#include "ui/stdio/stat/stat_output.h"
#include "util/data/read/reader.h"

/* From the command line. */
struct stat_runs {
	struct run_settings run;
	struct stat_output output;
	enum aggregation_mode aggregation;
	int32_t cache_level; /* 0 for the last */
	const char *recording_path; /* of "stat record"; or NULL */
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
/* Prints the counts of a recording instead. */
MUST_CHECK struct error *stat_runs__replay(struct stat_runs *runs, struct reader_options input,
					   struct command *command);
