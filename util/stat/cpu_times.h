/* The kernel's accounting of CPU time, which the events user_time and system_time show. */
#pragma once

#include "util/event/target.h"
#include "util/event/workload.h"

struct cpu_times {
	uint64_t user; /* in nanoseconds, like the next */
	uint64_t system;
	uint64_t idle, stolen; /* only of CPUs */
};

bool cpu_times__add_cpus(struct cpu_times *times, const struct cpu_map *cpus);
/* The time used so far by a target. False for users, and once one of its tasks is gone. */
bool cpu_times__read(struct cpu_times *times, const struct target *target,
		     const struct workload *workload);
