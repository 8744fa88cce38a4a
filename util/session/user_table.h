/* The names that uids had on the recorded machine. A zeroed table is empty. */
#pragma once

#include "util/base/names.h"

#define NO_UID UINT32_MAX

struct user_table {
	struct id_map name_by_uid;
};

void user_table__deinit(struct user_table *table);

void user_table__set(struct user_table *table, uint32_t uid, const struct name *name);
/* The number where no name was recorded, and "unknown" for NO_UID. */
const struct name *user_table__name(const struct user_table *table, struct names *names,
				    uint32_t uid);
