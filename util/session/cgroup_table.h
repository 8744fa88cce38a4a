/* The path of each cgroup id, and the container that it belongs to. A zeroed table is empty. */
#pragma once

#include "util/base/names.h"

struct cgroup {
	uint64_t id;
	const struct name *path;
	const struct name *container; /* as the recorder found it, or else see container.h */
};

struct cgroup_table {
	VECTOR(struct cgroup) all;
	struct id_map index_by_id;
};

void cgroup_table__deinit(struct cgroup_table *table);

void cgroup_table__set(struct cgroup_table *table, struct names *names, uint64_t id,
		       const char *path);
void cgroup_table__remove(struct cgroup_table *table, uint64_t id);

/* NULL for an id that is not in the table. */
static inline struct cgroup *cgroup_table__find(const struct cgroup_table *table, uint64_t id)
{
	const uint32_t index = id_map__get(&table->index_by_id, id);

	return index == ID_NONE ? NULL : &table->all.items[index];
}
