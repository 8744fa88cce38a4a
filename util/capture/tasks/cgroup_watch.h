/* Keeps the cgroup table of a recording complete: those that exist, and those made later. */
#pragma once

#include "util/capture/output/sink.h"
#include "util/system/cgroups.h"

struct watched_cgroup {
	uint64_t id;
	char *path;
	char *container; /* what its runtime calls it, if that was sought and found */
	char *label; /* that, or what its path says; NULL until it is asked for */
	bool was_sampled; /* so the current file has that name */
};

DEFINE_VECTOR(watched_cgroups, struct watched_cgroup);

/* A zeroed watch does nothing. */
struct cgroup_watch {
	struct sink *sink;
	struct cgroup_hierarchy hierarchy;
	struct watched_cgroups known;
	struct id_map index_by_id;
	bool uses_inotify; /* where no per-CPU event tells of new cgroups */
	int inotify;
	struct id_map index_by_watch;
	bool warned;
	size_t count_after_walk;
	struct id_map gone; /* those that are known, though the last walk did not find them */
};

/* Whether this machine can tell the cgroup of a sample. */
bool cgroup_watch__is_possible(void);

MUST_CHECK struct error *cgroup_watch__init(struct cgroup_watch *watch, struct sink *sink,
					    bool uses_inotify);
void cgroup_watch__deinit(struct cgroup_watch *watch);

static inline int cgroup_watch__poll_fd(const struct cgroup_watch *watch)
{
	return watch->uses_inotify ? watch->inotify : -1;
}

/* Writes the whole table to a new file, and then forgets the cgroups that have been removed. */
void cgroup_watch__describe_all(struct cgroup_watch *watch);
/* If many have come, forgets those that were removed, and appends records that say so. True then.
 */
bool cgroup_watch__tidy(struct cgroup_watch *watch, struct synthesis *news);
/* Show it the kernel's cgroup records. */
void cgroup_watch__note(struct cgroup_watch *watch, const struct record *record);
/* Before a sample is written: names its container, so that a file names only those that it holds.
 */
void cgroup_watch__introduce(struct cgroup_watch *watch, const struct record *sample);
/* What a reader would call it, valid until the next call of these; NULL if it is not known. */
const char *cgroup_watch__container(struct cgroup_watch *watch, uint64_t id);
/* Writes the cgroups that inotify has reported. */
void cgroup_watch__collect(struct cgroup_watch *watch);
/* Warns, once, if the kernel is charging every sample to the root although there are others. */
void cgroup_watch__check_controller(struct cgroup_watch *watch);
