#include "tests/support/unit.h"
#include "util/base/file.h"
#include "util/tracepoint/printer.h"

#include <glob.h>

#define FIELDS                                                                                     \
	"name: example\nID: 7\nformat:\n"                                                          \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"                     \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"                               \
	"\tfield:int negative;\toffset:8;\tsize:4;\tsigned:1;\n"                                   \
	"\tfield:u32 zero;\toffset:12;\tsize:4;\tsigned:0;\n"                                      \
	"\tfield:u8 address[4];\toffset:16;\tsize:4;\tsigned:0;\n"                                 \
	"\tfield:__data_loc char[] text;\toffset:20;\tsize:4;\tsigned:0;\n\nprint fmt: "

#define PRINTER(name)                                                                              \
	CLEANUP(tracepoint_printer__deinit) struct tracepoint_printer name;                        \
	tracepoint_printer__init(                                                                  \
		&name,                                                                             \
		&(struct tracing_data){ .long_size = 8, .kernel_strings = cursor__over(NULL, 0) })

static const uint8_t example_payload[] = { 9, 9, 0,  0, 0, 0, 0,  0, 0xfb, 0xff, 0xff, 0xff, 0, 0,
					   0, 0, 10, 0, 0, 1, 24, 0, 3,	   0,	 'h',  'i',  0, 0 };

static struct format_text text_of(const char *subsystem, const char *text)
{
	return (struct format_text){ subsystem, cursor__over(text, strlen(text)) };
}

/* Returns whether the format took the quick way. */
static bool check_printing(const char *print_format, const char *expected)
{
	PRINTER(printer);
	AUTO_FREE char *text = xasprintf("%s%s\n", FIELDS, print_format);
	const struct format_text source = text_of("test", text);
	OWNED(tracepoint) tracepoint = NULL;
	SCRATCH(out);

	assert_ok(tracepoint__new(&printer, &source, &tracepoint));
	tracepoint_printer__print(&printer, tracepoint,
				  (struct payload){ example_payload, sizeof(example_payload) },
				  &out);
	if (strncmp(output__string(&out), expected,
		    *expected == '[' ? strlen(expected) : SIZE_MAX) != 0)
		fail_msg("%s printed '%s'", print_format, output__string(&out));
	return tracepoint->is_quick;
}

TEST(plain_formats_are_compiled)
{
	assert_true(check_printing("\"%d %u %hhx %04d|%-3d|\", REC->negative, REC->negative, "
				   "REC->negative, REC->negative, REC->zero",
				   "-5 4294967291 fb -005|0  |"));
	assert_true(check_printing(
		"\"0123456789abcde%%%%0123456789abcde%u0123456789abcdef%%\", REC->zero",
		"0123456789abcde%%0123456789abcde00123456789abcdef%"));
	assert_true(check_printing("\"%s 100%%\", __get_str(text)", "hi 100%"));
	assert_true(check_printing("\"%s\", REC->zero ? \"a\" : __print_flags(REC->negative & 15, "
				   "\"|\", { 1, \"x\" }, { 4, \"y\" }, { 8, \"z\" })",
				   "x|z|0x2"));
	assert_true(check_printing("\"%s\", __print_symbolic(REC->zero + (1 << 1), { 2, \"two\" })",
				   "two"));
}

TEST(sizeof_gives_the_size_on_the_recorded_machine)
{
	check_printing("\"%d %d %d %d\", sizeof(u8), sizeof(unsigned short), sizeof(long), "
		       "sizeof(REC->address)",
		       "1 2 8 4");
	check_printing("\"%u\", __get_dynamic_array_len(text) * 8 / sizeof(__u32)", "6");
	check_printing("\"%d\", sizeof(struct unknown)", "[FAILED TO PARSE] negative=-5");
}

TEST(the_library_prints_the_rest)
{
	assert_false(check_printing("\"%pI4 %d\", REC->address, REC->address[3]", "10.0.0.1 1"));
	assert_false(
		check_printing("\"%#x\", REC->zero ? (REC->negative / REC->zero) : 16", "0x10"));
}

TEST(what_would_crash_the_library_prints_as_fields)
{
	static const char *const hazards[] = {
		"\"%d\", 1 / 0",
		"\"%d\", 1 % UNKNOWN",
		"\"%d\", 4 / (0 ? REC->zero : 1)",
		"\"%d\", 4 / (int)-REC->negative",
		"\"%d\", 4 % 2 * 0x8000000000000000",
		"\"%#x\", REC->negative / REC->zero",
		"\"%d\", REC->address[-REC->address[REC->zero]]",
		"\"%ls\", \"narrow\"",
		"\"%d\", REC->address[REC->negative]",
		"\"%d\", REC->zero ? 1 : REC->address[0]",
		"\"%s\", __print_symbolic(REC->absent, { 1, \"a\" })",
		"\"%s\", __print_hex(1, 8)",
		"\"%s\", __print_hex(REC->address, REC->negative)",
		"\"%*d\", REC->negative, 1",
		"\"%n\", REC->zero",
		"\"%s\", __print_flags(REC->zero",
		"\"%s\", 1 ? \"a\" : \"b\001@\"",
		"\"unterminated",
	};

	for (size_t i = 0; i < ARRAY_SIZE(hazards); i++)
		check_printing(hazards[i], "[FAILED TO PARSE] negative=-5 zero=0");
}

TEST(a_format_cut_anywhere_is_refused_or_keeps_its_fields)
{
	static const char whole[] = FIELDS "\"%s\", __print_symbolic(REC->zero, { 0, \"none\" })\n";

	for (size_t size = 0; size < sizeof(whole); size += size < strlen(FIELDS) ? 7 : 1) {
		PRINTER(printer);
		OWNED(tracepoint) tracepoint = NULL;
		OWNED(error) error = tracepoint__new(
			&printer, &(struct format_text){ "test", cursor__over(whole, size) },
			&tracepoint);

		assert_int_equal(!error, size >= strlen(FIELDS));
		if (!error)
			assert_int_equal(tracepoint->format.fixed_size, 24);
	}
}

TEST(the_section_decodes_to_what_was_encoded_or_to_a_part_of_it)
{
	CLEANUP(tracing_data__deinit)
	struct tracing_data data = { .long_size = 4, .kernel_strings = cursor__over("strings", 7) };
	SCRATCH(section);

	vector__push(&data.formats, text_of("ftrace", "first"));
	vector__push(&data.formats, text_of("irq", "second"));
	vector__push(&data.formats, text_of("irq", "third"));
	vector__push(&data.formats, text_of("sched", "fourth"));
	tracing_data__encode(&data, cursor__over("page", 4), cursor__over("event", 5), &section);
	for (size_t size = 0; size <= section.length; size++) {
		CLEANUP(tracing_data__deinit) struct tracing_data decoded;
		OWNED(error) error =
			tracing_data__decode(&decoded, cursor__over(section.data, size));

		assert_int_equal(!error, size >= section.length - sizeof(uint64_t));
		assert_true(error || (decoded.formats.count == 4 &&
				      cursor__left(&decoded.kernel_strings) == 7));
		for (size_t i = 0; i < decoded.formats.count; i++) {
			const struct format_text *format = &data.formats.items[i];

			assert_string_equal(decoded.formats.items[i].subsystem, format->subsystem);
			assert_memory_equal(decoded.formats.items[i].text.at, format->text.at,
					    cursor__left(&format->text));
		}
	}
}

static void compare_with_library(struct tracepoint_printer *printer, const struct tracepoint *quick,
				 uint64_t *seed)
{
	enum { ARRAY_ROOM = 16 };
	const uint32_t size = quick->format.fixed_size + ARRAY_ROOM;
	AUTO_FREE uint8_t *bytes = xcalloc(size, 1);
	SCRATCH(ours);
	SCRATCH(theirs);
	struct tracepoint slow = *quick;

	for (uint32_t i = 0; i < size - 1; i++)
		bytes[i] = random_below(seed, 3) ? 0 : random_next(seed);
	for (const struct tep_format_field *field = quick->format.event->format.fields; field;
	     field = field->next) {
		const uint32_t base =
			field->flags & TEP_FIELD_IS_RELATIVE ? field->offset + field->size : 0;
		const uint32_t location = (size - ARRAY_ROOM - base) | ARRAY_ROOM << 16;

		if (field->flags & TEP_FIELD_IS_DYNAMIC)
			memcpy(bytes + field->offset, &location, sizeof(location));
	}
	slow.is_quick = false;
	tracepoint_printer__print(printer, quick, (struct payload){ bytes, size }, &ours);
	if (!tracepoint_program__is_safe(&quick->program, (struct payload){ bytes, size }))
		return;
	tracepoint_printer__print(printer, &slow, (struct payload){ bytes, size }, &theirs);
	assert_string_equal(output__string(&ours), output__string(&theirs));
}

TEST(compiled_formats_of_this_kernel_print_as_the_library_does)
{
	static const char *const subsystems[] = {
		"sched", "irq", "signal", "block", "task", "net"
	};
	PRINTER(printer);
	uint64_t seed = 1;
	size_t compared = 0;

	for (size_t i = 0; i < ARRAY_SIZE(subsystems); i++) {
		AUTO_FREE char *pattern =
			xasprintf("/sys/kernel/tracing/events/%s/*/format", subsystems[i]);
		CLEANUP(globfree) glob_t paths = {};

		glob(pattern, 0, NULL, &paths);
		for (size_t j = 0; j < paths.gl_pathc; j++) {
			SCRATCH(text);
			OWNED(tracepoint) tracepoint = NULL;

			assert_ok(file__read(paths.gl_pathv[j], 1 << 20, &text));

			const struct format_text source =
				text_of(subsystems[i], output__string(&text));

			assert_ok(tracepoint__new(&printer, &source, &tracepoint));
			for (int round = 0; round < 50 && tracepoint->is_quick; round++, compared++)
				compare_with_library(&printer, tracepoint, &seed);
		}
	}
	if (!compared) {
		print_message("/sys/kernel/tracing is not mounted or not readable\n");
		skip();
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_formats_are_compiled),
		cmocka_unit_test(sizeof_gives_the_size_on_the_recorded_machine),
		cmocka_unit_test(the_library_prints_the_rest),
		cmocka_unit_test(what_would_crash_the_library_prints_as_fields),
		cmocka_unit_test(a_format_cut_anywhere_is_refused_or_keeps_its_fields),
		cmocka_unit_test(the_section_decodes_to_what_was_encoded_or_to_a_part_of_it),
		cmocka_unit_test(compiled_formats_of_this_kernel_print_as_the_library_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
