#include "util/hist/moments.h"
#include "tests/support/unit.h"

TEST(thinning_keeps_every_sum_and_moves_no_time_beyond_its_tick)
{
	enum { ENTRIES = 7, COUNT = 50000, SPARE = 1000 };
	struct moments moments = {};
	uint64_t periods[ENTRIES] = {}, time = 0, late = 0, count = 0;
	unsigned int seed = 1;

	for (size_t i = 0; i < COUNT; i++) {
		const struct moment moment = { time += rand_r(&seed) % 100000, rand_r(&seed) % 1000,
					       rand_r(&seed) % ENTRIES, 1 };

		vector__push(&moments.all, moment);
		periods[moment.entry] += moment.period;
		late += moment.time >= 1 << 30;
	}
	moments__thin(&moments, ENTRIES, COUNT);
	assert_int_equal(moments.all.count, COUNT);
	moments__thin(&moments, ENTRIES, SPARE);
	assert_in_range(moments.all.count, SPARE / 2, SPARE + ENTRIES);
	vector__for_each (moment, &moments.all) {
		periods[moment->entry] -= moment->period;
		late -= moment->time >= 1 << 30 ? moment->count : 0;
		count += moment->count;
	}
	assert_memory_equal(periods, (uint64_t[ENTRIES]){}, sizeof(periods));
	assert_true(late == 0 && count == COUNT);
	vector__deinit(&moments.all);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(thinning_keeps_every_sum_and_moves_no_time_beyond_its_tick),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
