/* The path of each cgroup id, and the container that a path belongs to. A zeroed table is empty. */
#pragma once

#include "util/base/names.h"

struct cgroup_table {
	struct id_map path_by_id;
};

void cgroup_table__deinit(struct cgroup_table *table);

void cgroup_table__set(struct cgroup_table *table, uint64_t id, const struct name *path);
/* "unknown" for an id that is not in the table. */
const struct name *cgroup_table__path(const struct cgroup_table *table, struct names *names,
				      uint64_t id);
/*
 * The first 12 digits of a Docker, containerd, CRI-O, podman or Kubernetes container id; otherwise
 * the systemd unit; otherwise the path itself.
 */
const struct name *cgroup_path__container(const struct name *path, struct names *names);

/* Whether 'path' is 'root' or lies below it. Slashes at either end of 'root' do not count. */
bool cgroup_path__is_within(const char *path, const char *root);
void cgroup_table__remove(struct cgroup_table *table, uint64_t id);
