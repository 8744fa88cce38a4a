/*
 * Interning: equal byte strings get the same small number, counted from 0 in order of arrival.
 * Keys are copied, aligned to 8 bytes and never move. A zeroed table is empty. A struct used as a
 * key must have no padding.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/id_map.h"
#include "util/base/vector.h"

struct intern_key {
	const void *bytes;
	uint32_t size;
};

struct intern_table {
	VECTOR(struct intern_key) keys; /* by id */
	struct intern_slot *slots;
	size_t mask;
	struct arena arena;
};

void intern_table__deinit(struct intern_table *table);

/* The key's id. It is new if it equals the count of keys before the call. */
uint32_t intern_table__add(struct intern_table *table, const void *key, size_t size);
/* The same for many keys in turn. In a large table that is much faster: their waits overlap. */
void intern_table__add_all(struct intern_table *table, const struct intern_key *keys, size_t count,
			   uint32_t *ids);
/* The key's id, or ID_NONE. */
uint32_t intern_table__find(const struct intern_table *table, const void *key, size_t size);

static inline size_t intern_table__count(const struct intern_table *table)
{
	return table->keys.count;
}

/* A NUL byte follows every key. */
static inline struct intern_key intern_table__key(const struct intern_table *table, uint32_t id)
{
	return table->keys.items[id];
}
