#include "util/session/user_table.h"

#include <inttypes.h>

void user_table__deinit(struct user_table *table)
{
	id_map__deinit(&table->name_by_uid);
}

void user_table__set(struct user_table *table, uint32_t uid, const struct name *name)
{
	id_map__set(&table->name_by_uid, uid, name->id);
}

const struct name *user_table__name(const struct user_table *table, struct names *names,
				    uint32_t uid)
{
	const uint32_t known = id_map__get(&table->name_by_uid, uid);

	if (known != ID_NONE)
		return names__get(names, known);
	return uid == NO_UID ? names__add(names, "unknown") : names__format(names, "%" PRIu32, uid);
}
