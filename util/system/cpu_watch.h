/* Notices the CPUs that come online. */
#pragma once

#include "util/base/vector.h"
#include "util/system/cpu_map.h"

struct cpu_watch {
	struct cpu_map online;
	struct u64_vector marks; /* by CPU: each time that one comes online, it gets another */
};

void cpu_watch__init(struct cpu_watch *watch, const struct cpu_map *online);
void cpu_watch__deinit(struct cpu_watch *watch);

/*
 * Adds those that have come since the last call. Finding one that has also left since then costs a
 * call for each CPU, and needs 'thoroughly'.
 */
void cpu_watch__collect(struct cpu_watch *watch, bool thoroughly, struct cpu_map *fresh);
