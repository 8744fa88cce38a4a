/* Times of day in --time, with the clock changes of Berlin. */
#include "tests/support/unit.h"

#include "util/resolve/time_ranges.h"

#include <time.h>

enum { DAY = 86400 };

static uint64_t utc(const char *text)
{
	struct tm parts = {};

	assert_non_null(strptime(text, "%F %T", &parts));
	return timegm(&parts) * NSEC_PER_SEC;
}

/* Two nights were recorded, of which the second ends early. It is noon now. */
static struct error *parse(const char *text, struct time_ranges *ranges)
{
	struct time_span nights[] = { { utc("2027-01-30 00:00:00"), utc("2027-01-30 05:00:00") },
				      { utc("2027-01-31 00:00:00"), utc("2027-01-31 02:30:00") } };

	return time_ranges__parse(ranges, text,
				  &(struct time_base){ .recorded = { nights, 2 },
						       .now = utc("2027-01-31 11:00:00") });
}

static void assert_span(const char *text, const char *start, const char *end)
{
	AUTO_VECTOR struct time_ranges ranges = {};

	assert_ok(parse(text, &ranges));
	assert_int_equal(ranges.count, 1);
	assert_int_equal(ranges.items[0].wall.first, start ? utc(start) : 0);
	assert_int_equal(ranges.items[0].wall.last, end ? utc(end) - 1 : UINT64_MAX);
}

static void assert_refused(const char *text, const char *cause, const char *hint)
{
	AUTO_VECTOR struct time_ranges ranges = {};
	OWNED(error) error = parse(text, &ranges);

	assert_non_null(error);
	assert_non_null(strstr(error->message, cause));
	if (hint)
		assert_string_equal(error->hint, hint);
}

TEST(a_span_without_a_date_is_the_latest_that_was_recorded)
{
	assert_span("02:55,03:10", "2027-01-31 01:55:00", "2027-01-31 02:10:00");
	assert_span("04:00,04:10", "2027-01-30 03:00:00", "2027-01-30 03:10:00");
	assert_span("23:50,01:10", "2027-01-30 22:50:00", "2027-01-31 00:10:00");
	assert_span("03:00,", "2027-01-31 02:00:00", NULL);
	assert_span(",03:00", NULL, "2027-01-31 02:00:00");
}

TEST(every_spelling_gives_the_same_span)
{
	static const char *const spellings[] = {
		" 2:55 , 3:10\r\n",
		"02:55:00.000,03:10:00",
		"2027-01-31 02:55,03:10",
		"2027-01-31T02:55:00,2027-01-31t03:10",
		"2027/1/31 02:55, 2027/01/31 03:10",
		"02:55,2027-01-31 03:10",
		"2027-01-31T01:55Z,02:10",
		"01:55 utc,02:10 UTC",
		"2027-01-30T20:55-05:00,2027-01-31T07:40+0530",
		"-545m,-530m",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		assert_span(spellings[i], "2027-01-31 01:55:00", "2027-01-31 02:10:00");
	assert_span("-15m,", "2027-01-31 10:45:00", NULL);
	assert_span("-1h,NOW", "2027-01-31 10:00:00", "2027-01-31 11:00:00");
	assert_span("2027-07-01,2027-07-02", "2027-06-30 22:00:00", "2027-07-01 22:00:00");
}

TEST(a_time_that_the_clocks_repeated_or_skipped_is_refused_with_both_readings)
{
	assert_refused("2026-10-25 02:30,", "came twice",
		       "give 2026-10-25T02:30:00+0200 or 2026-10-25T02:30:00+0100");
	assert_refused("2027-03-28 02:30,", "there was no 2027-03-28 02:30:00",
		       "give 2027-03-28T01:30:00+0100 or 2027-03-28T03:30:00+0200");
	assert_span("2026-10-25T02:30:00+0200,2026-10-25T02:30:00+0100", "2026-10-25 00:30:00",
		    "2026-10-25 01:30:00");
	assert_span("2026-10-25 01:59,03:00", "2026-10-24 23:59:00", "2026-10-25 02:00:00");
}

TEST(what_is_no_time_is_named)
{
	assert_refused("25:00,", "'25:00' is not a time of day", NULL);
	assert_refused("2027-02-29,", "there is no date 2027-02-29", NULL);
	assert_refused("31/01/2027 02:55,", "is not a time of day", NULL);
	assert_refused("02:55 CET,03:10", "'CET,03:10' follows a time", NULL);
	assert_refused("-15,", "has no unit", NULL);
	assert_refused("2027-01-31 03:00,2027-01-31 02:00", "ends before it starts", NULL);
}

TEST(any_second_that_libc_spells_with_its_zone_is_read_back)
{
	uint64_t seed = 16;

	for (int step = 0; step < 2000; step++) {
		const time_t time = DAY + (time_t)random_below(&seed, UINT32_MAX);
		AUTO_VECTOR struct time_ranges ranges = {};
		struct tm parts;
		char text[64];

		strftime(text, sizeof(text), "%FT%T%z,", localtime_r(&time, &parts));
		assert_ok(parse(text, &ranges));
		assert_int_equal(ranges.items[0].wall.first, time * NSEC_PER_SEC);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_span_without_a_date_is_the_latest_that_was_recorded),
		cmocka_unit_test(every_spelling_gives_the_same_span),
		cmocka_unit_test(
			a_time_that_the_clocks_repeated_or_skipped_is_refused_with_both_readings),
		cmocka_unit_test(what_is_no_time_is_named),
		cmocka_unit_test(any_second_that_libc_spells_with_its_zone_is_read_back),
	};

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
