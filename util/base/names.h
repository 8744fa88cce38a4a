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
};

struct names {
	struct intern_table table;
	/* Names never move: segment N holds those whose id, plus one, has N as its highest bit. */
	struct name *segments[32];
	pthread_mutex_t lock;
};

void names__deinit(struct names *names);

const struct name *names__add(struct names *names, const char *raw);
const struct name *names__add_bytes(struct names *names, const char *raw, size_t length);
PRINTF_LIKE(2) const struct name *names__format(struct names *names, const char *format, ...);

static inline const struct name *names__get(const struct names *names, uint32_t id)
{
	const int segment = 31 - __builtin_clz(id + 1);

	return &names->segments[segment][id + 1 - (1U << segment)];
}
