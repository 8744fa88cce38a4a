/*
 * What every subcommand is handed: standard output, the log, its options, and the flags that all
 * commands share (-h, -v, -q, --color). main() flushes the output and reports a returned error.
 */
#pragma once

#include "ui/cli/config.h"
#include "util/base/log.h"
#include "util/base/options.h"

#include <sys/ioctl.h>
#include <sys/types.h>

struct command {
	struct output out; /* out.color is decided by command__parse() */
	struct log log;
	struct config config;
	struct options options; /* add tables with options__add(), then call command__parse() */
	const char *name; /* "report", or "sched map" */
	const struct subcommand *subcommands; /* if it has some, set this before command__parse() */
	int exit_status; /* for a command that succeeds with another status than 0 */
	bool no_pager;
	bool stdout_is_terminal;
	enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } color_mode;
	struct option_handler color_handler;
	pid_t pager;
};

/* A row of a dispatch table; the table ends with a zeroed row. */
struct subcommand {
	const char *name;
	struct error *(*run)(struct command *command, int argc, char **argv);
	const char *summary;
};

void command__init(struct command *command);
/* Flushes the output, waits for the pager, reports 'error' and returns the exit status. */
int command__finish(struct command *command, struct error *error);

/*
 * Parses the options and leaves the other words in *argc and *argv. 'usage' is what follows the
 * command's name in help. For -h it prints the help and returns a quiet exit. The set of options
 * is emptied, so that a nested subcommand can parse its own.
 */
MUST_CHECK struct error *command__parse(struct command *command, const char *usage, int *argc,
					char ***argv);
/* The same, for a command that takes no other words. */
MUST_CHECK struct error *command__parse_all(struct command *command, const char *usage, int argc,
					    char **argv);

/* Whether to colour text that goes to a descriptor: --color, then NO_COLOR, then the terminal. */
bool command__wants_color(const struct command *command, int fd);

/* Zero unless standard output is a terminal. Ask before the pager starts. */
struct winsize command__screen(const struct command *command);

/* If standard output is a terminal, sends it and the log through the pager from now on. */
void command__start_pager(struct command *command);

/* The error suggests the nearest row. 'parent' is "perf" or "perf sched". */
MUST_CHECK struct error *subcommand__find(const struct subcommand *table, const char *parent,
					  const char *name, const struct subcommand **found);
void subcommand__print_table(const struct subcommand *table, struct output *out);
/* For completion: each name, and a space. 'table' may be NULL. */
void subcommand__print_names(const struct subcommand *table, struct output *out);
