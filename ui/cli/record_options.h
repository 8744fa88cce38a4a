/* The options of the commands that record, in groups. */
#pragma once

#include "ui/cli/target_options.h"
#include "util/capture/recorder.h"

/* Starts out zeroed. A command may preset 'settings' before parsing, and add events after it. */
struct record_options {
	struct target_options target;
	struct recorder_settings settings;
	struct record_flags *flags; /* what the option handlers need */
	/* When users and cgroups are noted unasked. A shared target is -a, -C, -G or -u. */
	enum { OWNERS_OF_SHARED_TARGETS, OWNERS_ALWAYS, OWNERS_IF_ASKED } owners;
	bool uids_given, cgroups_given;
	bool adds_events_later; /* so there is no default one */
	bool is_resolved;
	bool keeps_standard_output; /* the workload gets standard error in its place */
};

void record_options__deinit(struct record_options *options);

/* Add the command's own table first: an earlier option keeps its letter. */
/* All of target_options__add(), and -F, -c, -g, --call-graph, -m, -r, --uid-method,
 * --sample-uid and --all-cgroups */
void record_options__add_basic(struct record_options *options, struct command *command);
/* Those, and every other option of "perf record". The first word ends the options. */
void record_options__add_all(struct record_options *options, struct command *command);

/*
 * After parsing: checks the options against each other, adds the default event if there is none,
 * and resolves the target. record_run() does this itself.
 */
MUST_CHECK struct error *record_options__resolve(struct record_options *options,
						 struct command *command, bool has_workload);
