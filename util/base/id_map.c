#include "util/base/id_map.h"

#include "util/base/alloc.h"

#include <stdbool.h>
#include <string.h>

enum { INITIAL_SLOTS = 16, MOST_SPARSE_SLOTS = 1024 };

void id_map__deinit(struct id_map *map)
{
	free(map->slots);
	*map = (struct id_map){};
}

/* The slot that holds the key, or the free one where it belongs. */
static struct id_map_slot *find_slot(const struct id_map *map, uint64_t key)
{
	size_t i = id_map__home(map, key);

	while (map->slots[i].value != ID_NONE && map->slots[i].key != key)
		i = (i + 1) & map->mask;
	return &map->slots[i];
}

static void grow(struct id_map *map)
{
	AUTO_FREE struct id_map_slot *old = map->slots;
	const size_t old_size = old ? map->mask + 1 : 0;
	const size_t size = old ? old_size * 2 : INITIAL_SLOTS;

	map->slots = xreallocarray(NULL, size, sizeof(*map->slots));
	memset(map->slots, 0xff, size * sizeof(*map->slots));
	map->mask = size - 1;
	for (size_t i = 0; i < old_size; i++) {
		if (old[i].value != ID_NONE)
			*find_slot(map, old[i].key) = old[i];
	}
}

/* A small map costs little room, and is kept so sparse that the first probe is predictable. */
static bool is_full(const struct id_map *map)
{
	return map->mask < MOST_SPARSE_SLOTS ? map->count * 8 >= map->mask
					     : map->count * 3 >= map->mask * 2;
}

void id_map__set(struct id_map *map, uint64_t key, uint32_t value)
{
	if (is_full(map))
		grow(map);

	struct id_map_slot *slot = find_slot(map, key);

	map->count += slot->value == ID_NONE;
	*slot = (struct id_map_slot){ key, value };
}

void id_map__remove(struct id_map *map, uint64_t key)
{
	if (id_map__get(map, key) == ID_NONE)
		return;

	size_t hole = find_slot(map, key) - map->slots;

	/* Pull back every later entry of the cluster whose probe would stop at the hole. */
	for (size_t i = (hole + 1) & map->mask; map->slots[i].value != ID_NONE;
	     i = (i + 1) & map->mask) {
		const size_t home = id_map__home(map, map->slots[i].key);

		if (((i - home) & map->mask) >= ((i - hole) & map->mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = ID_NONE;
	map->count--;
}
