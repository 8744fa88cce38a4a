/*
 * The cgroup hierarchy that perf events follow: the v1 mount that has the perf_event controller if
 * there is one, otherwise the v2 mount. A path starts with '/' at the root of the hierarchy, as in
 * /proc/PID/cgroup and in the kernel's records.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

#include <sys/types.h>

struct cgroup_hierarchy {
	char *mount_point;
	bool is_v2;
	const char *controller;
};

struct cgroup_entry {
	uint64_t id; /* as in PERF_SAMPLE_CGROUP */
	char *path;
};

/* Owns its paths. A zeroed list is empty. */
DEFINE_VECTOR(cgroup_list, struct cgroup_entry);
void cgroup_list__deinit(struct cgroup_list *list);

/* 'mounts' is a file like /proc/self/mounts, which NULL stands for. */
MUST_CHECK struct error *cgroup_hierarchy__init(struct cgroup_hierarchy *hierarchy,
						const char *mounts);
/* The same for any controller. False if there is none. */
bool cgroup_hierarchy__find(struct cgroup_hierarchy *hierarchy, const char *controller,
			    const char *mounts);
/* Accepts a zeroed hierarchy. */
void cgroup_hierarchy__deinit(struct cgroup_hierarchy *hierarchy);

/* The path, to be freed, of a name as typed: "a/b", "/a/b/" or "/sys/fs/cgroup/a/b". */
char *cgroup_hierarchy__path(const struct cgroup_hierarchy *hierarchy, const char *name);
/* Opens the directory of a cgroup, by such a name or its number, or a container's name or id. */
MUST_CHECK struct error *cgroup_hierarchy__open(const struct cgroup_hierarchy *hierarchy,
						const char *name, int *fd);
MUST_CHECK struct error *cgroup_hierarchy__id(const struct cgroup_hierarchy *hierarchy,
					      const char *name, uint64_t *id);
/* Appends every cgroup, parents first. One that vanishes or may not be read is left out. */
MUST_CHECK struct error *cgroup_hierarchy__walk(const struct cgroup_hierarchy *hierarchy,
						struct cgroup_list *list);
/* The path of a thread's cgroup, to be freed; NULL if the thread is gone. */
char *cgroup_hierarchy__path_of_thread(const struct cgroup_hierarchy *hierarchy, pid_t tid);
