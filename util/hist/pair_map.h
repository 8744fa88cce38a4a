/*
 * A map from a pair of small numbers to a value, for when the first is dense and mostly comes with
 * the same second. That pair is found in an array, where what came early, and is usually hot, lies
 * together; a hash table would spread it over more memory than the caches hold. A zeroed map is
 * empty.
 */
#pragma once

#include "util/base/id_map.h"
#include "util/base/vector.h"

struct pair_map_slot {
	uint32_t second;
	uint32_t value_plus_one;
};

struct pair_map {
	VECTOR(struct pair_map_slot) by_first;
	struct id_map others;
};

static inline void pair_map__deinit(struct pair_map *map)
{
	vector__deinit(&map->by_first);
	id_map__deinit(&map->others);
}

/* The pair's value. A new pair gets 'next'. */
static inline uint32_t pair_map__add(struct pair_map *map, uint32_t first, uint32_t second,
				     uint32_t next)
{
	vector__extend(&map->by_first, (size_t)first + 1);

	struct pair_map_slot *slot = &map->by_first.items[first];

	if (!slot->value_plus_one)
		*slot = (struct pair_map_slot){ second, next + 1 };
	if (slot->second == second)
		return slot->value_plus_one - 1;

	const uint64_t key = (uint64_t)first << 32 | second;
	const uint32_t value = id_map__get(&map->others, key);

	if (value != ID_NONE)
		return value;
	id_map__set(&map->others, key, next);
	return next;
}

static inline void pair_map__prefetch(const struct pair_map *map, uint32_t first, uint32_t second)
{
	if (first < map->by_first.count)
		prefetch(&map->by_first.items[first]);
	if (map->others.count > map->by_first.count / 4)
		id_map__prefetch(&map->others, (uint64_t)first << 32 | second);
}

/* The pair's value, or ID_NONE. */
static inline uint32_t pair_map__get(const struct pair_map *map, uint32_t first, uint32_t second)
{
	if (first >= map->by_first.count)
		return ID_NONE;

	const struct pair_map_slot slot = map->by_first.items[first];

	return slot.second == second ? slot.value_plus_one - 1
				     : id_map__get(&map->others, (uint64_t)first << 32 | second);
}
