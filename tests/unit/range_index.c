#include "tests/support/unit.h"

#include "util/symbol/range_index.h"

enum { SPAN = 512 };

/* Adds ranges that nest, outer ones first, and paints each over what it covers. */
static void add_nested(struct range_index *index, uint32_t *painted, uint64_t start, uint64_t end,
		       uint64_t *seed)
{
	while (end - start > 1) {
		const uint64_t first = start + random_below(seed, 3) * random_below(seed, 8);
		const uint64_t last = first + 1 + random_below(seed, end - start);

		if (last > end)
			return;
		for (uint64_t address = first; address < last; address++)
			painted[address] = index->ranges.count;
		range_index__add(index, first, last, index->ranges.count);
		add_nested(index, painted, first, last, seed);
		start = last;
	}
}

TEST(finds_the_innermost_range)
{
	for (uint64_t round = 0; round < 300; round++) {
		CLEANUP(range_index__deinit) struct range_index index = { 0 };
		uint32_t painted[SPAN];
		uint64_t seed = round;

		memset(painted, 0xff, sizeof(painted));
		add_nested(&index, painted, 0, SPAN, &seed);
		range_index__seal(&index);
		for (uint64_t address = 0; address < SPAN; address++)
			assert_int_equal(range_index__find(&index, address), painted[address]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(finds_the_innermost_range) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
