/* The subcommands, one for each builtin-*.c. argv[0] is the subcommand's name. */
#pragma once

#include "ui/command.h"

#define SUBCOMMAND(name)                                                                           \
	__attribute__((weak)) struct error *name(struct command *command, int argc, char **argv)

SUBCOMMAND(cmd_annotate);
SUBCOMMAND(cmd_buildid_cache);
SUBCOMMAND(cmd_buildid_list);
SUBCOMMAND(cmd_data);
SUBCOMMAND(cmd_diff);
SUBCOMMAND(cmd_evlist);
SUBCOMMAND(cmd_flamegraph);
SUBCOMMAND(cmd_list);
SUBCOMMAND(cmd_record);
SUBCOMMAND(cmd_report);
SUBCOMMAND(cmd_sched);
SUBCOMMAND(cmd_script);
SUBCOMMAND(cmd_stat);
SUBCOMMAND(cmd_test);
SUBCOMMAND(cmd_top);
SUBCOMMAND(cmd_version);
