/* Property tests: each container against a plain array. */
#include "tests/support/unit.h"
#include "util/base/names.h"
#include "util/base/radix_sort.h"

#include <inttypes.h>

TEST(id_map_agrees_with_an_array)
{
	enum { KEYS = 700 };
	CLEANUP(id_map__deinit) struct id_map map = {};
	uint32_t model[KEYS];
	uint64_t seed = 1;
	size_t count = 0;

	memset(model, 0xff, sizeof(model));
	for (uint32_t step = 0; step < 50000; step++) {
		const uint64_t index = random_below(&seed, KEYS);
		const uint64_t probe = random_below(&seed, KEYS);

		count -= model[index] != ID_NONE;
		model[index] = random_below(&seed, 3) ? step : ID_NONE;
		count += model[index] != ID_NONE;
		if (model[index] == ID_NONE)
			id_map__remove(&map, index << 54);
		else
			id_map__set(&map, index << 54, step);
		assert_int_equal(id_map__get(&map, probe << 54), model[probe]);
		assert_int_equal(map.count, count);
	}
}

TEST(interning_numbers_keys_in_order_of_arrival)
{
	enum { KEYS = 3000 };
	CLEANUP(intern_table__deinit) struct intern_table table = {};
	uint32_t model[KEYS];
	uint32_t next = 0;
	uint64_t seed = 2;

	memset(model, 0xff, sizeof(model));
	for (int step = 0; step < 20000; step++) {
		const uint64_t index = random_below(&seed, KEYS);
		AUTO_FREE char *key = xasprintf("%*" PRIu64, (int)(index % 40), index);

		assert_int_equal(intern_table__find(&table, key, strlen(key)), model[index]);
		if (model[index] == ID_NONE)
			model[index] = next++;
		assert_int_equal(intern_table__add(&table, key, strlen(key)), model[index]);
		assert_string_equal(intern_table__key(&table, model[index]).bytes, key);
	}
}

TEST(a_name_keeps_its_raw_bytes_and_is_escaped_once)
{
	CLEANUP(names__deinit) struct names names = {};
	const struct name *name = names__add(&names, "a\nb\033[31m");

	assert_string_equal(name->raw, "a\nb\033[31m");
	assert_string_equal(name->text, "a\\nb\\x1b[31m");
	assert_int_equal(name->length, strlen(name->text));
	assert_ptr_equal(names__format(&names, "a\n%s", "b\033[31m"), name);
	assert_ptr_equal(names__get(&names, name->id), name);
	assert_int_equal(names__add(&names, "")->length, 0);
}

TEST(arena_memory_is_zeroed_aligned_and_apart)
{
	CLEANUP(arena__deinit) struct arena arena = {};
	uint64_t seed = 3;

	for (int step = 0; step < 500; step++) {
		const size_t size = step == 100 ? 3000000 : random_below(&seed, 3000) + 1;
		uint8_t *memory = arena__alloc(&arena, size);

		assert_int_equal((uintptr_t)memory % 8, 0);
		assert_null(memchr(memory, 0xff, size));
		memset(memory, 0xff, size);
	}
}

TEST(radix_sort_orders_by_key_and_keeps_ties_in_order)
{
	uint64_t seed = 5;

	for (int trial = 0; trial < 200; trial++) {
		const uint64_t mask = random_next(&seed) & random_next(&seed) << trial % 64;
		const size_t count = random_below(&seed, 300);
		CLEANUP(radix_sort__deinit) struct radix_sort sort;
		uint64_t keys[300];

		radix_sort__init(&sort, count);
		for (size_t i = 0; i < count; i++)
			sort.items[i].key = keys[i] = random_next(&seed) & mask;
		radix_sort__run(&sort);
		for (size_t i = 0; i < count; i++) {
			const struct radix_item item = sort.items[i], before = sort.items[i - !!i];

			assert_int_equal(item.key, keys[item.number]);
			assert_true(!i || before.key < item.key ||
				    (before.key == item.key && before.number < item.number));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(id_map_agrees_with_an_array),
		cmocka_unit_test(interning_numbers_keys_in_order_of_arrival),
		cmocka_unit_test(a_name_keeps_its_raw_bytes_and_is_escaped_once),
		cmocka_unit_test(radix_sort_orders_by_key_and_keeps_ties_in_order),
		cmocka_unit_test(arena_memory_is_zeroed_aligned_and_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
