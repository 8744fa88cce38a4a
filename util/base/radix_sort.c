#include "util/base/radix_sort.h"

#include "util/base/alloc.h"

enum { DIGIT_BITS = 10, DIGIT_VALUES = 1 << DIGIT_BITS };

void radix_sort__init(struct radix_sort *sort, size_t count)
{
	*sort = (struct radix_sort){ xreallocarray(NULL, count, sizeof(*sort->items)),
				     xreallocarray(NULL, count, sizeof(*sort->spare)), count };
	for (size_t i = 0; i < count; i++)
		sort->items[i] = (struct radix_item){ .number = i };
}

void radix_sort__deinit(struct radix_sort *sort)
{
	free(sort->items);
	free(sort->spare);
}

static void sort_by_digit(struct radix_sort *sort, int shift)
{
	struct radix_item *const from = sort->items, *const to = sort->spare;
	uint32_t places[DIGIT_VALUES] = {};
	uint32_t place = 0;

	for (size_t i = 0; i < sort->count; i++)
		places[(from[i].key >> shift) % DIGIT_VALUES]++;
	for (size_t digit = 0; digit < DIGIT_VALUES; digit++) {
		place += places[digit];
		places[digit] = place - places[digit];
	}
	for (size_t i = 0; i < sort->count; i++)
		to[places[(from[i].key >> shift) % DIGIT_VALUES]++] = from[i];
	sort->items = to;
	sort->spare = from;
}

void radix_sort__run(struct radix_sort *sort)
{
	const struct radix_item *items = sort->items;
	uint64_t varying_bits = 0;
	size_t descents = 0;

	for (size_t i = 1; i < sort->count; i++) {
		varying_bits |= items[i].key ^ items[0].key;
		descents += items[i].key < items[i - 1].key;
	}
	while (descents && varying_bits) {
		const int shift = __builtin_ctzll(varying_bits);

		sort_by_digit(sort, shift);
		varying_bits &= ~((DIGIT_VALUES - 1ULL) << shift);
	}
}
