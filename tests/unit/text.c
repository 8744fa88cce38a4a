/* Formatting, escaping, and the parsers of what people type. */
#include "tests/support/unit.h"

#include "util/base/options.h"
#include "util/resolve/time_ranges.h"

#include <inttypes.h>

TEST(numbers_are_formatted_as_printf_does)
{
	uint64_t seed = 1;

	for (int step = 0; step < 20000; step++) {
		const uint64_t value = random_next(&seed) >> step % 64 >> step % 3;
		const int width = (int)random_below(&seed, 90) - 45;
		SCRATCH(ours);
		SCRATCH(theirs);

		output__unsigned(&ours, value, width);
		output__signed(&ours, (int64_t)-value, width);
		output__hex(&ours, value, width);
		output__zero_padded(&ours, value, 12);
		output__seconds(&ours, value, 5, 6);
		output__printf(&theirs,
			       "%*" PRIu64 "%*" PRId64 "%*" PRIx64 "%012" PRIu64 "%5llu.%06llu",
			       width, value, width, (int64_t)-value, width, value, value,
			       value / NSEC_PER_SEC, value % NSEC_PER_SEC / NSEC_PER_USEC);
		assert_string_equal(output__string(&ours), output__string(&theirs));
	}
}

TEST(control_characters_and_broken_utf8_are_escaped)
{
	SCRATCH(text);
	SCRATCH(json);
	const char name[] = "é\t\xc2\x9b\xff\xc0\x80\xe2\x80\xa8</\"\\";

	output__escaped(&text, name);
	assert_string_equal(output__string(&text),
			    "é\\t\\xc2\\x9b\\xff\\xc0\\x80\\xe2\\x80\\xa8</\"\\");
	output__json_string(&json, name, strlen(name));
	assert_string_equal(output__string(&json),
			    "\"é\\u0009\\u009b\\ufffd\\ufffd\\ufffd\\u2028\\u003c/\\\"\\\\\"");
}

TEST(any_bytes_come_out_printable)
{
	uint64_t seed = 2;

	for (int step = 0; step < 20000; step++) {
		const uint64_t bytes = random_next(&seed);
		SCRATCH(text);

		output__escaped_bytes(&text, (const char *)&bytes, sizeof(bytes));
		output__json_string(&text, (const char *)&bytes, sizeof(bytes));
		assert_int_equal(printable_span(text.data, text.length), text.length);
	}
}

TEST(one_odd_byte_is_found_anywhere)
{
	for (size_t at = 0; at < 20; at++) {
		for (int byte = 0; byte < 256; byte++) {
			char text[] = "twenty  ~~characters";

			text[at] = (char)byte;
			assert_int_equal(printable_span(text, 20),
					 byte >= ' ' && byte <= '~' ? 20 : at);
		}
	}
}

TEST(numbers_sizes_and_times_as_people_type_them)
{
	AUTO_VECTOR struct u32_vector ids = {};
	uint64_t value = 0;

	assert_ok(text__to_u64(" 0X1f\r\n", &value));
	assert_int_equal(value, 31);
	assert_ok(text__to_u64("010", &value));
	assert_int_equal(value, 10);
	assert_fails(text__to_u64("-1", &value), "'-1' is not a whole number of 0 or more");
	assert_fails(text__to_u64("1,000", &value), "'1,000' is not a whole number");
	assert_fails(text__to_u64("18446744073709551616", &value), "too large");
	assert_ok(text__to_size("1.5 k", &value));
	assert_int_equal(value, 1536);
	assert_fails(text__to_size("nan", &value), "is not a size");
	assert_ok(text__to_duration("0.25S", 1, &value));
	assert_int_equal(value, 250 * NSEC_PER_MSEC);
	assert_ok(text__to_ids(" 12, 0x22 56\r", &ids));
	assert_memory_equal(ids.items, ((uint32_t[]){ 12, 34, 56 }), 3 * sizeof(uint32_t));
	assert_fails(text__to_ids("12,x", &ids), "'x'");
	assert_fails(text__to_ids(" , ", &ids), "empty");
}

static void assert_ranges(const char *text, size_t count, const struct time_span *expected)
{
	AUTO_VECTOR struct time_ranges ranges = {};

	assert_ok(time_ranges__parse(&ranges, text, &(struct time_base){ { 1000, 2000 } }));
	assert_int_equal(ranges.count, count);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(ranges.items[i].first, expected[i].first);
		assert_int_equal(ranges.items[i].last, expected[i].last);
	}
}

TEST(time_ranges_are_exact)
{
	typedef struct time_span ranges[];
	AUTO_VECTOR struct time_ranges rejected = {};
	const struct time_base timeless = {};

	assert_ranges("1.000000001,2.5", 1, (ranges){ { 1000000001, 2500000000 } });
	assert_ranges("1 , 2", 1, (ranges){ { 1000000000, 2000000000 } });
	assert_ranges(",1 2,", 2, (ranges){ { 0, 1000000000 }, { 2000000000, UINT64_MAX } });
	assert_ranges("10%/2, 90%-100%", 2, (ranges){ { 1100, 1199 }, { 1900, 2000 } });
	assert_fails(time_ranges__parse(&rejected, "2,1", &timeless), "ends before it starts");
	assert_fails(time_ranges__parse(&rejected, "1s,2s", &timeless), "'1s' is not a time");
	assert_fails(time_ranges__parse(&rejected, "10%/11", &timeless), "no part of 0% to 100%");
	assert_fails(time_ranges__parse(&rejected, "10%/1", &timeless), "does not say when");
}

struct settings {
	bool children, no_inline;
	uint64_t count;
	const char *graph;
	int words;
};

static struct error *parse_line(const char *line, struct settings *settings)
{
	CLEANUP(text_list__deinit) struct text_list words = {};
	CLEANUP(options__deinit) struct options options = {};
	const struct option_spec table[] = {
		OPT_FLAG(0, "children", &settings->children, ""),
		OPT_FLAG(0, "no-inline", &settings->no_inline, ""),
		OPT_UNSIGNED('c', "count", &settings->count, "n", "", .least = 1, .most = 9),
		OPT_TEXT('g', "call-graph", &settings->graph, "how", "",
			 .value = OPTION_VALUE_LOOSE),
		OPT_END,
	};

	*settings = (struct settings){ .children = true, .no_inline = true };
	text_list__split(&words, line, " ");
	options__add(&options, table);

	char **argv = words.items;

	settings->words = (int)words.count;
	options__refuse(&options, "--gtk", "no");
	return options__parse(&options, &settings->words, &argv);
}

TEST(options_negate_abbreviate_and_refuse_by_name)
{
	struct settings settings;

	assert_ok(parse_line("cmd --no-child --inline word --cou=0x7 -g -c3", &settings));
	assert_false(settings.children || settings.no_inline || settings.graph);
	assert_int_equal(settings.count, 3);
	assert_int_equal(settings.words, 1);
	assert_ok(parse_line("cmd -g folded", &settings));
	assert_int_equal(settings.words, 0);
	assert_fails(parse_line("cmd -c 10", &settings), "option '-c': 10 is above the limit of 9");
	assert_fails(parse_line("cmd --count", &settings), "option '--count': needs a value");
	assert_fails(parse_line("cmd --children=1", &settings), "'--children': takes no value");
	assert_fails(parse_line("cmd --c", &settings), "ambiguous");
	assert_fails(parse_line("cmd -x", &settings), "unknown option '-x'");
	assert_fails(parse_line("cmd --gtk", &settings), "option '--gtk': not supported");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_formatted_as_printf_does),
		cmocka_unit_test(control_characters_and_broken_utf8_are_escaped),
		cmocka_unit_test(any_bytes_come_out_printable),
		cmocka_unit_test(one_odd_byte_is_found_anywhere),
		cmocka_unit_test(numbers_sizes_and_times_as_people_type_them),
		cmocka_unit_test(time_ranges_are_exact),
		cmocka_unit_test(options_negate_abbreviate_and_refuse_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
