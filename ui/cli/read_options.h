/* The options that commands which read a recording share, in groups. */
#pragma once

#include "ui/cli/command.h"
#include "util/resolve/filter.h"

/* Starts out zeroed. */
struct read_options {
	struct session_options session;
	struct filter_options filter;
	struct text_list inputs; /* the reader's path is the first */
	bool takes_several; /* for the command to set */
	bool no_inline, merge_given;
	struct option_handler input_handler, cpu_view_handler, frames_handler;
};

void read_options__deinit(struct read_options *options);

/* Add the command's own table first: an earlier option keeps its letter. */
/* -i, -f */
void read_options__add_input(struct read_options *options, struct command *command);
/* -k, --kallsyms, --symfs, --no-demangle, --no-inline, --max-stack, --focus, --ignore and the like
 */
void read_options__add_symbols(struct read_options *options, struct command *command);
/* --switch-on, --switch-off, --show-on-off-events, --no-itrace */
void read_options__add_switches(struct read_options *options, struct command *command);
/* -u, --cgroups, --containers */
void read_options__add_owners(struct read_options *options, struct command *command);
/* Those, and -c, -d, -S, --pid, --tid, -C, --time */
void read_options__add_filters(struct read_options *options, struct command *command);
/* --latency, --cpu-time and --hybrid-merge */
void read_options__add_weights(struct read_options *options, struct command *command);
/* --hybrid-merge alone */
void read_options__add_merge(struct read_options *options, struct command *command);

/* For a view of one event: merges cores by default, unless 'event' (or NULL) names one kind. */
void read_options__prefer_merge(struct read_options *options, const char *event);

/* Without -i: standard input if that is a pipe with a recording in it, otherwise perf.data. */
const char *read_options__path(struct read_options *options);
/* Whether -i names several recordings, or a directory. */
bool read_options__name_series(const struct read_options *options);
MUST_CHECK struct error *read_options__check_one(const struct read_options *options);
MUST_CHECK struct error *read_options__open(struct read_options *options, struct command *command,
					    struct session **session);
/* --jobs alone; read_options__add_input() includes it. */
void read_options__add_jobs(struct read_options *options, struct command *command);
