/* The subcommands, one for each builtin-*.c. argv[0] is the subcommand's name. */
#pragma once

#include "ui/cli/command.h"

struct error *cmd_annotate(struct command *command, int argc, char **argv);
struct error *cmd_buildid_cache(struct command *command, int argc, char **argv);
struct error *cmd_buildid_list(struct command *command, int argc, char **argv);
struct error *cmd_data(struct command *command, int argc, char **argv);
struct error *cmd_diff(struct command *command, int argc, char **argv);
struct error *cmd_evlist(struct command *command, int argc, char **argv);
struct error *cmd_flamegraph(struct command *command, int argc, char **argv);
struct error *cmd_list(struct command *command, int argc, char **argv);
struct error *cmd_record(struct command *command, int argc, char **argv);
struct error *cmd_report(struct command *command, int argc, char **argv);
struct error *cmd_sched(struct command *command, int argc, char **argv);
struct error *cmd_script(struct command *command, int argc, char **argv);
struct error *cmd_stat(struct command *command, int argc, char **argv);
struct error *cmd_test(struct command *command, int argc, char **argv);
struct error *cmd_top(struct command *command, int argc, char **argv);
struct error *cmd_version(struct command *command, int argc, char **argv);
