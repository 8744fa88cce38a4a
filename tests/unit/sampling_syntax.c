#include "tests/support/unit.h"

#include "util/capture/plan/sampling_syntax.h"
#include "util/capture/tasks/existing_maps.h"

#include <sys/mman.h>

TEST(branch_filters_default_to_any_branch)
{
	uint64_t filter = 0;

	assert_ok(branch_filter__parse(" Any_Call, u\r", &filter));
	assert_int_equal(filter, PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_USER);
	filter = 0;
	assert_ok(branch_filter__parse("k", &filter));
	assert_int_equal(filter, PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL);
	assert_fails(branch_filter__parse("any,calls", &filter), "'calls' is not a branch filter");
	assert_fails(branch_filter__parse(",", &filter), "empty");
}

TEST(clocks_go_by_name_or_number)
{
	clockid_t clock = 0;

	assert_ok(clock__parse("CLOCK_MONOTONIC_RAW", &clock));
	assert_int_equal(clock, CLOCK_MONOTONIC_RAW);
	assert_ok(clock__parse(" mono ", &clock));
	assert_int_equal(clock, CLOCK_MONOTONIC);
	assert_ok(clock__parse("7", &clock));
	assert_int_equal(clock, CLOCK_BOOTTIME);
	assert_fails(clock__parse("4294967297", &clock), "is not a clock");
}

TEST(ring_sizes_are_powers_of_two)
{
	uint64_t pages = 0;

	assert_ok(ring_pages__parse("100", &pages));
	assert_int_equal(pages, 128);
	assert_ok(ring_pages__parse("3m", &pages));
	assert_int_equal(pages * getpagesize(), 4 << 20);
	assert_ok(ring_pages__parse("1B", &pages));
	assert_int_equal(pages, 1);
	assert_fails(ring_pages__parse("0", &pages), "between");
	assert_fails(ring_pages__parse("0xffffffffffffffff", &pages), "between");
	assert_fails(ring_pages__parse("8,64", &pages), "AUX");
}

TEST(delays_are_one_start_or_spans)
{
	struct recorder_settings settings = {};

	assert_ok(delay__parse("-1", &settings));
	assert_true(settings.start_disabled && settings.span_count == 0);
	assert_ok(delay__parse("0", &settings));
	assert_false(settings.start_disabled);
	assert_ok(delay__parse("250", &settings));
	assert_true(settings.start_disabled && settings.span_count == 1);
	assert_int_equal(settings.spans[0].start, 250 * NSEC_PER_MSEC);
	assert_int_equal(settings.spans[0].end, UINT64_MAX);
	assert_ok(delay__parse("10-20, 1s - 2s", &settings));
	assert_int_equal(settings.span_count, 2);
	assert_int_equal(settings.spans[1].end, 2 * NSEC_PER_SEC);
	assert_fails(delay__parse("10-30,20-40", &settings), "overlap");
	assert_fails(delay__parse("30-10", &settings), "rising");
}

TEST(a_capital_m_is_a_size_and_a_small_one_a_time)
{
	struct output_settings settings = {};

	assert_ok(switch_output__parse("1M, 2m,Signal", &settings));
	assert_int_equal(settings.switch_size, 1 << 20);
	assert_int_equal(settings.switch_interval, 120 * NSEC_PER_SEC);
	assert_true(settings.switch_on_request && settings.timestamp_names);
	assert_fails(switch_output__parse("10", &settings), "a size or a time");
	assert_fails(switch_output__parse("0s", &settings), "zero");
}

TEST(lines_of_proc_maps)
{
	struct mmap_record mmap;

	assert_true(mmap_record__parse(
		&mmap, "7f00a000-7f00c000 r-xp 00026000 fe:1a 4321       /my lib.so (deleted)"));
	assert_true(mmap.start == 0x7f00a000 && mmap.length == 0x2000);
	assert_true(mmap.file_offset == 0x26000 && mmap.inode == 4321);
	assert_true(mmap.major == 0xfe && mmap.minor == 0x1a);
	assert_true(mmap.protection == (PROT_READ | PROT_EXEC) && mmap.flags == MAP_PRIVATE);
	assert_string_equal(mmap.path, "/my lib.so (deleted)");
	assert_true(mmap_record__parse(&mmap, "1000-2000 rwxs 00000000 00:00 0 "));
	assert_string_equal(mmap.path, "//anon");
	assert_false(mmap_record__parse(&mmap, "1000-2000 rw"));
}

TEST(random_text_is_parsed_or_refused)
{
	static const char alphabet[] = "0123456789-, xKMmsu\r";
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		struct recorder_settings settings = {};
		struct mmap_record mmap;
		char text[12] = "";

		for (size_t i = random_below(&seed, sizeof(text)); i--;)
			text[i] = alphabet[random_below(&seed, sizeof(alphabet) - 1)];
		error__delete(delay__parse(text, &settings));
		error__delete(switch_output__parse(text, &settings.output));
		error__delete(ring_pages__parse(text, &settings.ring_pages));
		assert_int_equal(settings.ring_pages & (settings.ring_pages - 1), 0);
		for (size_t i = 0; i < settings.span_count; i++)
			assert_true(settings.spans[i].start < settings.spans[i].end);
		assert_true(!mmap_record__parse(&mmap, text) || mmap.length);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(branch_filters_default_to_any_branch),
		cmocka_unit_test(clocks_go_by_name_or_number),
		cmocka_unit_test(ring_sizes_are_powers_of_two),
		cmocka_unit_test(delays_are_one_start_or_spans),
		cmocka_unit_test(a_capital_m_is_a_size_and_a_small_one_a_time),
		cmocka_unit_test(lines_of_proc_maps),
		cmocka_unit_test(random_text_is_parsed_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
