#include "util/base/intern.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { INITIAL_SLOTS = 64 };

struct intern_slot {
	uint32_t hash;
	uint32_t id_plus_one; /* 0 in a free slot */
};

void intern_table__deinit(struct intern_table *table)
{
	vector__deinit(&table->keys);
	free(table->slots);
	arena__deinit(&table->arena);
	*table = (struct intern_table){};
}

static struct intern_slot *find_slot(const struct intern_table *table, uint32_t hash,
				     const void *key, size_t size)
{
	for (size_t i = hash & table->mask;; i = (i + 1) & table->mask) {
		struct intern_slot *slot = &table->slots[i];

		if (!slot->id_plus_one)
			return slot;
		if (slot->hash != hash)
			continue;

		const struct intern_key *known = &table->keys.items[slot->id_plus_one - 1];

		if (known->size == size && (!size || memcmp(known->bytes, key, size) == 0))
			return slot;
	}
}

static void grow(struct intern_table *table)
{
	AUTO_FREE struct intern_slot *old = table->slots;
	const size_t old_size = old ? table->mask + 1 : 0;
	const size_t size = old ? old_size * 2 : INITIAL_SLOTS;

	table->slots = xcalloc(size, sizeof(*table->slots));
	table->mask = size - 1;
	for (size_t from = 0; from < old_size; from++) {
		if (!old[from].id_plus_one)
			continue;

		size_t to = old[from].hash & table->mask;

		while (table->slots[to].id_plus_one)
			to = (to + 1) & table->mask;
		table->slots[to] = old[from];
	}
}

uint32_t intern_table__add(struct intern_table *table, const void *key, size_t size)
{
	if (!table->slots || table->keys.count * 3 >= table->mask * 2)
		grow(table);

	const uint32_t hash = (uint32_t)XXH3_64bits(key, size);
	struct intern_slot *slot = find_slot(table, hash, key, size);

	if (!slot->id_plus_one) {
		const char *copy = arena__string(&table->arena, size ? key : "", size);

		vector__push(&table->keys, (struct intern_key){ copy, (uint32_t)size });
		*slot = (struct intern_slot){ hash, (uint32_t)table->keys.count };
	}
	return slot->id_plus_one - 1;
}

uint32_t intern_table__find(const struct intern_table *table, const void *key, size_t size)
{
	if (!table->slots)
		return ID_NONE;
	return find_slot(table, (uint32_t)XXH3_64bits(key, size), key, size)->id_plus_one - 1;
}
