#include "util/session/cgroup_table.h"

#include "util/system/container.h"

void cgroup_table__deinit(struct cgroup_table *table)
{
	vector__deinit(&table->all);
	id_map__deinit(&table->index_by_id);
}

/* Each file of a series repeats them all. */
void cgroup_table__set(struct cgroup_table *table, struct names *names, uint64_t id,
		       const char *path)
{
	const struct cgroup *known = cgroup_table__find(table, id);

	if (known && strcmp(known->path->raw, path) == 0)
		return;

	CLEANUP(container__deinit) struct container container;

	container__init(&container, path);
	cgroup_table__remove(table, id);
	id_map__set(&table->index_by_id, id, table->all.count);
	vector__push(&table->all, (struct cgroup){ id, names__add(names, path),
						   names__add(names, container.name) });
}

void cgroup_table__remove(struct cgroup_table *table, uint64_t id)
{
	struct cgroup *cgroup = cgroup_table__find(table, id);

	if (!cgroup)
		return;
	*cgroup = table->all.items[--table->all.count];
	id_map__set(&table->index_by_id, cgroup->id, cgroup - table->all.items);
	id_map__remove(&table->index_by_id, id);
}
