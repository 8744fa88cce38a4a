/*
 * The options that say what to measure, shared by record, stat and top. Add the command's own table
 * first: an earlier option keeps its letter.
 */
#pragma once

#include "ui/cli/command.h"
#include "util/event/evlist.h"
#include "util/event/target.h"

/* Starts out zeroed. */
struct target_options {
	struct target target;
	struct evlist evlist;
	bool all_user;
	bool all_kernel;
	bool samples; /* rather than counts; for the command to set */
	struct error *no_tracefs;
	uint32_t events_before_cgroups; /* how many had been named at the last -G */
	struct option_handler event_handler, filter_handler, user_handler, cgroup_handler;
};

void target_options__deinit(struct target_options *options);

/* -e, --filter, --exclude-perf, --all-user, --all-kernel, -p, -t, -u, -a, -C, -G */
void target_options__add(struct target_options *options, struct command *command);

/*
 * Takes what parsing events gave. If tracefs may not be read, that fails the resolving instead,
 * when it is known what else the target needs.
 */
MUST_CHECK struct error *target_options__defer(struct target_options *options, struct error *error);

/* The same for events that are added once the target is resolved. */
MUST_CHECK struct error *target_options__explain(struct target_options *options,
						 struct error *error);

/*
 * After parsing, and after the command has added any default events of its own: resolves the
 * target, and applies --all-user, --all-kernel and -G to the events.
 */
MUST_CHECK struct error *target_options__resolve(struct target_options *options,
						 struct command *command, bool has_workload);
