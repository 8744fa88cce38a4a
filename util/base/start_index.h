/*
 * Finds the last item that starts at or before an address, in an array that is sorted by a uint64_t
 * with which each item begins. A search of the whole array would miss the processor's cache at
 * every step, so the addresses are cut into as many slices as there are items. A zeroed index is
 * empty.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/base/id_map.h"
#include "util/base/vector.h"

struct start_index {
	const uint8_t *items;
	size_t item_size;
	uint64_t first;
	int slice_bits;
	struct u32_vector slices; /* for each, how many items start before it */
};

/* The items must stay where they are. It may be built again. */
void start_index__build(struct start_index *index, const void *items, size_t count,
			size_t item_size);

static inline void start_index__deinit(struct start_index *index)
{
	vector__deinit(&index->slices);
}

/* NULL if all items start later. */
static inline const uint32_t *start_index__slice(const struct start_index *index, uint64_t address)
{
	if (!index->slices.count || address < index->first)
		return NULL;
	return index->slices.items +
	       MIN((address - index->first) >> index->slice_bits, index->slices.count - 2);
}

/* ID_NONE if all items start later. */
static inline uint32_t start_index__find(const struct start_index *index, uint64_t address)
{
	const uint32_t *slice = start_index__slice(index, address);

	if (!slice)
		return ID_NONE;

	uint32_t last = slice[0] - 1;

	for (uint32_t count = slice[1] - last; count > 1; count -= count / 2) {
		const uint32_t middle = last + count / 2;

		last = load_u64(index->items + middle * index->item_size) <= address ? middle
										     : last;
	}
	return last;
}
