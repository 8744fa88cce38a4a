/* What to observe: a workload, processes, threads, users, CPUs or cgroups. Starts out zeroed. */
#pragma once

#include "util/base/log.h"
#include "util/base/text.h"
#include "util/system/cpu_map.h"
#include "util/system/thread_map.h"

enum target_kind {
	TARGET_WORKLOAD, /* the command that we start */
	TARGET_TASKS, /* -p, -t */
	TARGET_USERS, /* -u, which -C and -G narrow */
	TARGET_CPUS, /* -a, -C, -G, or nothing at all */
};

struct target {
	/* As given. */
	struct u32_vector pids;
	struct u32_vector tids;
	struct text_list users;
	struct text_list cgroups; /* "" for an event that has none: see evlist__assign_cgroups() */
	const char *cpu_list;
	bool all_cpus, descendants;

	/* Set by target__resolve(). */
	enum target_kind kind;
	struct u32_vector uids;
	struct cpu_map cpus; /* those of -C, otherwise all that are online */
};

void target__deinit(struct target *target);

/*
 * Checks that the users, CPUs, cgroups and tasks exist, and settles conflicts with a warning:
 * -p and -t override -u and -a, and -u overrides -a.
 */
MUST_CHECK struct error *target__resolve(struct target *target, bool has_workload,
					 const struct log *log);
/* Adds the threads that -p, -t or -u mean now; one that has gone since is no error. */
MUST_CHECK struct error *target__find_threads(const struct target *target,
					      struct thread_map *threads);
