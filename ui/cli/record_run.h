/* A whole recording as a command makes it: the workload, the signals and the closing lines. */
#pragma once

#include "ui/cli/record_options.h"

/*
 * After parsing: resolves the options, and records until the workload in 'argv' (argc may be 0)
 * exits or SIGINT or SIGTERM arrives. Prints the closing lines, and sets command->exit_status to
 * the workload's.
 */
MUST_CHECK struct error *record_run(struct record_options *options, struct command *command,
				    int argc, char **argv);
