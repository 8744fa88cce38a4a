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

	/* A page from calloc() would fault twice: when it is probed, and when it is filled. */
	table->slots = xreallocarray(NULL, size, sizeof(*table->slots));
	memset(table->slots, 0, size * sizeof(*table->slots));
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

static uint32_t hash_of(const void *key, size_t size)
{
	return (uint32_t)XXH3_64bits(key, size);
}

static uint32_t add_hashed(struct intern_table *table, uint32_t hash, const void *key, size_t size)
{
	if (!table->slots || table->keys.count * 3 >= table->mask * 2)
		grow(table);

	struct intern_slot *slot = find_slot(table, hash, key, size);

	if (!slot->id_plus_one) {
		const char *copy = arena__string(&table->arena, size ? key : "", size);

		vector__push(&table->keys, (struct intern_key){ copy, (uint32_t)size });
		*slot = (struct intern_slot){ hash, (uint32_t)table->keys.count };
	}
	return slot->id_plus_one - 1;
}

uint32_t intern_table__add(struct intern_table *table, const void *key, size_t size)
{
	return add_hashed(table, hash_of(key, size), key, size);
}

/* The key that a hash most likely stands for, or NULL. */
static const struct intern_key *guess_key(const struct intern_table *table, uint32_t hash)
{
	const struct intern_slot *slot = &table->slots[hash & table->mask];

	if (slot->hash != hash)
		slot = &table->slots[(hash + 1) & table->mask];
	return slot->hash == hash && slot->id_plus_one ? &table->keys.items[slot->id_plus_one - 1]
						       : NULL;
}

void intern_table__add_all(struct intern_table *table, const struct intern_key *keys, size_t count,
			   uint32_t *ids)
{
	uint32_t *const hashes = ids;

	if (!table->slots)
		grow(table);
	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_of(keys[i].bytes, keys[i].size);
		prefetch(&table->slots[hashes[i] & table->mask]);
	}
	for (size_t i = 0; i < count; i++)
		prefetch(guess_key(table, hashes[i]) ?: keys);
	for (size_t i = 0; i < count; i++)
		prefetch((guess_key(table, hashes[i]) ?: keys)->bytes);
	for (size_t i = 0; i < count; i++)
		ids[i] = add_hashed(table, hashes[i], keys[i].bytes, keys[i].size);
}

uint32_t intern_table__find(const struct intern_table *table, const void *key, size_t size)
{
	if (!table->slots)
		return ID_NONE;
	return find_slot(table, hash_of(key, size), key, size)->id_plus_one - 1;
}
