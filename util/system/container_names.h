/*
 * The names of the containers that have ids, from the files that Docker, podman, containerd and
 * CRI-O keep on disk. Only names are taken from those files, which may also hold secrets.
 */
#pragma once

#include "util/base/vector.h"

/* Starts out zeroed. It reads each list of containers once, so keep it only for a moment. */
struct container_names {
	const char *root; /* the directory that stands for "/", or NULL */
	VECTOR(struct container_list) lists;
};

void container_names__deinit(struct container_names *names);

/* Such as "web" or "namespace/pod/container", to be freed. NULL if no file that we may read tells.
 */
char *container_names__find(struct container_names *names, const char *cgroup_path);
