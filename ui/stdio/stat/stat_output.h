/* Where the results of stat go: standard error, a descriptor or a file. */
#pragma once

#include "ui/cli/command.h"
#include "ui/stdio/stat/stat.h"

struct stat_output {
	/* From the command line. */
	struct stat_printer printer;
	const char *path; /* or NULL, for 'fd' */
	int fd;
	bool append;

	const struct log *log;
	struct output out;
	bool has_written;
	struct interval_listener listener; /* prints each interval */
};

/* *fd is the caller's to close, and 'out' to deinit. */
MUST_CHECK struct error *stat_output__open(struct stat_output *output,
					   const struct command *command, int *fd);
/* 'prints' is false if only the hints are wanted. */
MUST_CHECK struct error *stat_output__result(struct stat_output *output,
					     const struct repeats *series,
					     const struct run_outcome *outcome, bool prints);
