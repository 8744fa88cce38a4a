/* The subcommands, one for each builtin-*.c. argv[0] is the subcommand's name. */
#pragma once

#include "ui/cli/command.h"

struct error *cmd_annotate(struct command *command, int argc, char **argv);
struct error *cmd_archive(struct command *command, int argc, char **argv);
struct error *cmd_buildid_cache(struct command *command, int argc, char **argv);
struct error *cmd_buildid_list(struct command *command, int argc, char **argv);
struct error *cmd_check(struct command *command, int argc, char **argv);
struct error *cmd_config(struct command *command, int argc, char **argv);
struct error *cmd_data(struct command *command, int argc, char **argv);
struct error *cmd_diff(struct command *command, int argc, char **argv);
struct error *cmd_evlist(struct command *command, int argc, char **argv);
struct error *cmd_flamegraph(struct command *command, int argc, char **argv);
struct error *cmd_inject(struct command *command, int argc, char **argv);
struct error *cmd_list(struct command *command, int argc, char **argv);
struct error *cmd_probe(struct command *command, int argc, char **argv);
struct error *cmd_record(struct command *command, int argc, char **argv);
struct error *cmd_report(struct command *command, int argc, char **argv);
struct error *cmd_sched(struct command *command, int argc, char **argv);
struct error *cmd_script(struct command *command, int argc, char **argv);
struct error *cmd_stat(struct command *command, int argc, char **argv);
struct error *cmd_test(struct command *command, int argc, char **argv);
struct error *cmd_top(struct command *command, int argc, char **argv);
struct error *cmd_trace(struct command *command, int argc, char **argv);
struct error *cmd_version(struct command *command, int argc, char **argv);
struct error *cmd_why(struct command *command, int argc, char **argv);

struct record_options;

/*
 * The body of record, for the commands that also record. After parsing: resolves the options, and
 * records until the workload in 'argv' (argc may be 0) exits or SIGINT or SIGTERM arrives. Prints
 * the closing lines, and sets command->exit_status to the workload's.
 */
MUST_CHECK struct error *record_run(struct record_options *options, struct command *command,
				    int argc, char **argv);
