#include "util/base/start_index.h"

void start_index__build(struct start_index *index, const void *items, size_t count,
			size_t item_size)
{
	*index = (struct start_index){ items, item_size, .slices = index->slices };
	index->slices.count = 0;
	if (!count)
		return;
	index->first = load_u64(index->items);

	const uint64_t span = load_u64(index->items + (count - 1) * item_size) - index->first;
	int bits = 0;

	while (bits < 63 && span >> bits >= count)
		bits++;
	index->slice_bits = bits;
	vector__extend(&index->slices, (span >> bits) + 2);

	uint32_t *slices = index->slices.items;

	for (size_t i = 0; i < count; i++)
		slices[((load_u64(index->items + i * item_size) - index->first) >> bits) + 1]++;
	for (size_t i = 1; i < index->slices.count; i++)
		slices[i] += slices[i - 1];
}
