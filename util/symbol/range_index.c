#include "util/symbol/range_index.h"

struct indexed_range {
	uint64_t start, end;
	uint32_t value;
	uint32_t outer; /* the nearest earlier range that ends later, or ID_NONE */
};

void range_index__deinit(struct range_index *index)
{
	vector__deinit(&index->ranges);
	start_index__deinit(&index->starts);
}

void range_index__add(struct range_index *index, uint64_t start, uint64_t end, uint32_t value)
{
	if (start < end)
		vector__push(&index->ranges, (struct indexed_range){ start, end, value, ID_NONE });
}

static int compare_ranges(const void *left_pointer, const void *right_pointer)
{
	const struct indexed_range *left = left_pointer, *right = right_pointer;

	return COMPARE(left->start, right->start) ?: COMPARE(left->value, right->value);
}

/* From a range outwards, the first that ends after an address. */
static uint32_t first_past(const struct range_index *index, uint32_t position, uint64_t address)
{
	while (position != ID_NONE && index->ranges.items[position].end <= address)
		position = index->ranges.items[position].outer;
	return position;
}

void range_index__seal(struct range_index *index)
{
	vector__sort(&index->ranges, compare_ranges);
	start_index__build(&index->starts, index->ranges.items, index->ranges.count,
			   sizeof(struct indexed_range));
	for (uint32_t i = 0; i < index->ranges.count; i++)
		index->ranges.items[i].outer =
			first_past(index, i ? i - 1 : ID_NONE, index->ranges.items[i].end);
}

uint32_t range_index__find(const struct range_index *index, uint64_t address)
{
	const uint32_t found =
		first_past(index, start_index__find(&index->starts, address), address);

	return found == ID_NONE ? ID_NONE : index->ranges.items[found].value;
}
