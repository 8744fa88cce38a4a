/* The top of the command line: global options, help, and the choice of a subcommand. */
#pragma once

#include "ui/cli/command.h"

/* Runs what argv asks for, and returns the exit status. */
int dispatch(const struct subcommand *table, int argc, char **argv);
