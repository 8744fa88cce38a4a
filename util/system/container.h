/* The container, job or unit that a cgroup belongs to, as far as its path tells. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { CONTAINER_ID_LENGTH = 64 };

struct container {
	/* Its own, or its short id; otherwise the systemd unit; otherwise the path. */
	char *name;
	char id[CONTAINER_ID_LENGTH + 1]; /* "" unless its runtime gives ids */
	size_t root_length; /* of the part of the path that is its topmost cgroup */
	bool is_monitor; /* that cgroup holds a helper, which stands beside the container */
};

void container__init(struct container *container, const char *cgroup_path);
void container__deinit(struct container *container);

/*
 * Whether what was typed means the container of a cgroup, which is shown as 'name': that name, or
 * its first parts as in "namespace/pod", or the start of its id.
 */
bool container__is_meant(const char *typed, const char *cgroup_path, const char *name);

/* Whether 'path' is 'root' or lies below it. 'root' may start with a usual mount point. */
bool cgroup_path__is_within(const char *path, const char *root);
/* Whether 'typed' is 'text' as a narrow table shows it, with an ellipsis for its middle. */
bool text__is_elided_as(const char *text, const char *typed);
