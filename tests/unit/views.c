/* The printers of feature sections and records stay in bounds and print only text, on any bytes. */
#include "tests/support/unit.h"
#include "ui/stdio/inspect/dump_tool.h"
#include "ui/stdio/inspect/header.h"
#include "ui/stdio/inspect/record_text.h"
#include "ui/stdio/units.h"
#include "util/data/machine_facts.h"

enum { ROUNDS = 2000, MOST_WORDS = 96 };

/* Mostly small numbers, so that counts and lengths often lead somewhere. Returns the size. */
static size_t fill_randomly(uint32_t *words, uint64_t *seed)
{
	for (size_t i = 0; i < MOST_WORDS; i++)
		words[i] = random_below(seed, 8)
				   ? random_below(seed, 4) << 2 * random_below(seed, 3)
				   : random_next(seed);
	return random_below(seed, MOST_WORDS * sizeof(*words));
}

static void assert_is_text(struct output *out)
{
	assert_true(out->length && out->data[out->length - 1] == '\n');
	for (size_t i = 0; i < out->length; i++) {
		if (out->data[i] == '\n' || out->data[i] == '\t')
			out->data[i] = ' ';
	}
	assert_int_equal(printable_span(out->data, out->length), out->length);
}

TEST(random_features_print_as_text)
{
	uint32_t words[MOST_WORDS];
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		CLEANUP(recording__deinit) struct recording recording = {};
		SCRATCH(out);

		for (unsigned int feature = FEATURE_HOSTNAME; feature <= FEATURE_PMU_CAPS;
		     feature++) {
			const size_t size = fill_randomly(words, &seed);

			error__delete(recording__set_feature(&recording, feature, words, size));
		}
		header__print(&recording, true, &(struct log){}, &out);
		assert_is_text(&out);
	}
}

TEST(random_records_print_as_text)
{
	uint32_t words[MOST_WORDS];
	uint64_t seed = 2;

	for (int round = 0; round < 10 * ROUNDS; round++) {
		const size_t drawn = fill_randomly(words, &seed);
		const struct perf_event_header header = {
			.type = random_below(&seed, RECORD_LAST_KNOWN_TYPE + 2),
			.misc = random_next(&seed),
			.size = MAX(drawn, sizeof(header)),
		};
		AUTO_FREE uint8_t *bytes =
			xmemdup(memcpy(words, &header, sizeof(header)), header.size);
		SCRATCH(out);
		const struct record record = { bytes, header.type, header.misc, header.size };

		record__print(&record, &out);
		dump_tool_record(&record, &out);
		assert_is_text(&out);
	}
}

TEST(bits_print_as_ranges)
{
	SCRATCH(out);

	print_bit_ranges(cursor__over((uint8_t[]){ 0xcd, 0x81 }, 2), &out);
	assert_string_equal(output__string(&out), "0,2-3,6-8,15");
}

TEST(registers_are_named_for_the_recorded_architecture)
{
	assert_string_equal(register__name("x86_64", 17).text, "R9");
	assert_string_equal(register__name("i686", 7).text, "SP");
	assert_string_equal(register__name("aarch64", 30).text, "lr");
	assert_string_equal(register__name("riscv64", 0).text, "unknown");
	assert_string_equal(register__name(NULL, 0).text, "unknown");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_features_print_as_text),
		cmocka_unit_test(random_records_print_as_text),
		cmocka_unit_test(bits_print_as_ranges),
		cmocka_unit_test(registers_are_named_for_the_recorded_architecture),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
