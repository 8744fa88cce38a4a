/*
 * Interned names: commands, paths, symbols, users, cgroups. Equal text gives the same pointer and
 * id, and each name is escaped for the terminal once, here. A zeroed table is empty.
 */
#pragma once

#include "util/base/intern.h"

struct name {
	const char *text; /* safe to print: see output__escaped() */
	const char
		*raw; /* as recorded: for matching, opening, and formats with their own escapes */
	uint32_t length; /* of text */
	uint32_t raw_length;
	uint32_t id;
};

struct names {
	struct intern_table table;
	VECTOR(const struct name *) by_id;
};

void names__deinit(struct names *names);

const struct name *names__add(struct names *names, const char *raw);
const struct name *names__add_bytes(struct names *names, const char *raw, size_t length);
PRINTF_LIKE(2) const struct name *names__format(struct names *names, const char *format, ...);

static inline const struct name *names__get(const struct names *names, uint32_t id)
{
	return names->by_id.items[id];
}
