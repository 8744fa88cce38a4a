/* The cgroups that limit how much CPU their tasks get: cpu.max, or cpu.cfs_quota_us in version 1.
 */
#pragma once

#include "util/system/cgroups.h"

struct quota {
	uint64_t limit, period; /* in nanoseconds */
};

/* False for a cgroup without one. The hierarchy is that of the controller "cpu". */
bool quota__read(struct quota *quota, const struct cgroup_hierarchy *hierarchy, const char *path);
/* In nanoseconds, summed over the CPUs. It grows as each throttling ends. */
uint64_t quota__throttled_time(const struct cgroup_hierarchy *hierarchy, const char *path);

/* Whether any cgroup of this machine has one. */
bool quotas__exist(void);
