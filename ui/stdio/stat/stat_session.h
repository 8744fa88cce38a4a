/* A whole invocation of stat: its runs, the hooks around them, and where their results go. */
#pragma once

#include "ui/cli/command.h"
#include "ui/stdio/stat/stat.h"

struct stat_session {
	/* From the command line. */
	struct run_settings run;
	struct stat_printer printer;
	enum aggregation_mode aggregation;
	bool no_merge;
	bool hybrid_merge;
	uint64_t repeat; /* 0 for ever, with a result after each run */
	bool summary; /* a result after the intervals */
	bool sync;
	const char *pre, *post; /* shell commands, or NULL */
	const char *control; /* or NULL */
	const char *path; /* or NULL, for 'fd' */
	int fd;
	bool append;

	struct output out;
	bool has_written;
	struct interval_listener listener;
};

/* Sets the command's exit status to the workload's. */
MUST_CHECK struct error *stat_session__run(struct stat_session *session, struct command *command);
