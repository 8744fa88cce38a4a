#include "tests/support/unit.h"

#include "util/base/distribution.h"

static int compare_values(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

TEST(percentiles_are_within_two_percent)
{
	for (uint64_t round = 0; round < 200; round++) {
		CLEANUP(distribution__deinit) struct distribution distribution = {};
		AUTO_VECTOR struct u64_vector values = {};
		uint64_t seed = round;

		for (uint64_t count = 1 + random_below(&seed, 500); count; count--) {
			vector__push(&values, random_below(&seed, 2ULL << random_below(&seed, 48)));
			distribution__add(&distribution, moments__of(*vector__last(&values)), true);
		}
		vector__sort(&values, compare_values);
		assert_int_equal(distribution.all.most, *vector__last(&values));
		for (unsigned int percent = 1; percent <= 100; percent++) {
			const uint64_t exact =
				values.items[howmany(values.count * percent, 100) - 1];

			assert_in_range(distribution__percentile(&distribution, percent),
					exact - exact / 50, exact + exact / 50);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(percentiles_are_within_two_percent) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
