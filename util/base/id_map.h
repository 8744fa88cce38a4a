/*
 * A hash map from any 64-bit key to a 32-bit value, usually an index into a vector.
 * A zeroed map is empty. ID_NONE means "absent" and cannot be stored.
 */
#pragma once

#include "util/base/macros.h"

#include <stdint.h>

#define ID_NONE UINT32_MAX

struct id_map_slot {
	uint64_t key;
	uint32_t value;
} __attribute__((packed, aligned(4)));

struct id_map {
	struct id_map_slot *slots;
	size_t mask; /* the number of slots, less one */
	size_t count;
};

void id_map__deinit(struct id_map *map);

static inline size_t id_map__home(const struct id_map *map, uint64_t key)
{
	const unsigned __int128 product = (unsigned __int128)key * 0x9e3779b97f4a7c15ULL;

	return (((uint64_t)product >> 32) ^ (uint64_t)(product >> 64)) & map->mask;
}

static inline uint32_t id_map__get(const struct id_map *map, uint64_t key)
{
	if (!map->slots)
		return ID_NONE;
	for (size_t i = id_map__home(map, key);; i = (i + 1) & map->mask) {
		if (map->slots[i].value == ID_NONE || map->slots[i].key == key)
			return map->slots[i].value;
	}
}

static inline void id_map__prefetch(const struct id_map *map, uint64_t key)
{
	if (map->slots) {
		const size_t home = id_map__home(map, key);

		prefetch(&map->slots[home]);
		prefetch(&map->slots[(home + 3) & map->mask]);
	}
}

/* 'slot' points at each entry in turn, in no order. */
#define id_map__for_each(slot, map)                                                                \
	for (const struct id_map_slot *slot = (map)->slots;                                        \
	     slot && slot <= (map)->slots + (map)->mask; slot++)                                   \
		if (slot->value != ID_NONE)

/* Adds the key, or replaces its value. */
void id_map__set(struct id_map *map, uint64_t key, uint32_t value);
void id_map__remove(struct id_map *map, uint64_t key);
