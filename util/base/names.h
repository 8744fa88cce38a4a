/*
 * Interned names: commands, paths, symbols, users, cgroups. Equal text gives the same pointer and
 * id, and each name is escaped for the terminal once, here. Any thread may add and get names. A
 * zeroed table is empty.
 */
#pragma once

#include "util/base/intern.h"
#include "util/base/lock.h"

struct name {
	const char *text; /* safe to print: see output__escaped() */
	const char
		*raw; /* as recorded: for matching, opening, and formats with their own escapes */
	uint32_t length; /* of text */
	uint32_t raw_length;
	uint32_t id;
	enum { NAME_LASTS, NAME_UNMARKED, NAME_MARKED } life; /* see names__sweep() */
};

struct names {
	struct intern_table table;
	struct u32_vector id_by_key, spare_ids;
	struct arena lasting; /* the keys of the table, from before sweeping was allowed */
	bool are_swept;
	/* Names never move: segment N holds those whose id, plus one, has N as its highest bit. */
	struct name *segments[32];
	pthread_mutex_t lock;
};

void names__deinit(struct names *names);

const struct name *names__add(struct names *names, const char *raw);
const struct name *names__add_bytes(struct names *names, const char *raw, size_t length);
PRINTF_LIKE(2) const struct name *names__format(struct names *names, const char *format, ...);

/* For a table that would grow for ever. The names that it has by now stay for good. */
void names__allow_sweeping(struct names *names);
/* Frees those of the later ones that were not marked since the last sweep. Their ids come again. */
void names__sweep(struct names *names);

/* The values of the map are ids of names. */
void names__mark_values(const struct names *names, const struct id_map *map);

/* Accepts NULL. */
static inline void name__mark(const struct name *name)
{
	if (name && name->life == NAME_UNMARKED)
		((struct name *)name)->life = NAME_MARKED;
}

static inline const struct name *names__get(const struct names *names, uint32_t id)
{
	const int segment = 31 - __builtin_clz(id + 1);

	return &names->segments[segment][id + 1 - (1U << segment)];
}
