#include "tests/support/unit.h"

#include "util/capture/plan/call_graph.h"
#include "util/data/write/sample_edit.h"

static void assert_parses(const char *text, enum call_graph_mode mode, uint32_t size,
			  uint16_t depth)
{
	struct call_graph graph;

	assert_ok(call_graph__parse(&graph, text));
	assert_int_equal(graph.mode, mode);
	assert_int_equal(graph.stack_size, size);
	assert_int_equal(graph.max_depth, depth);
}

TEST(parses_modes_as_people_type_them)
{
	struct call_graph graph;

	assert_parses("fp", CALL_GRAPH_FRAME_POINTERS, 0, 0);
	assert_parses("fp,32", CALL_GRAPH_FRAME_POINTERS, 0, 32);
	assert_parses("dwarf", CALL_GRAPH_DWARF, 8192, 0);
	assert_parses(" DWARF, 1001\r", CALL_GRAPH_DWARF, 1008, 0);
	assert_parses("dwarf,16K", CALL_GRAPH_DWARF, 16384, 0);
	assert_parses("unwind", CALL_GRAPH_UNWIND, 65528, 0);
	assert_parses("lbr", CALL_GRAPH_LBR, 0, 0);
	assert_fails(call_graph__parse(&graph, ""), "unknown");
	assert_fails(call_graph__parse(&graph, "dwarv"), "'dwarv'");
	assert_fails(call_graph__parse(&graph, "dwarf,65529"), "65528");
	assert_fails(call_graph__parse(&graph, "dwarf,0"), "between");
	assert_fails(call_graph__parse(&graph, "lbr,8"), "too many");
	assert_fails(call_graph__parse(&graph, "fp,70000"), "65535");
}

TEST(asks_the_kernel_for_what_each_mode_needs)
{
	const struct call_graph dwarf = { .mode = CALL_GRAPH_DWARF, .stack_size = 4096 };
	const struct call_graph lbr = { .mode = CALL_GRAPH_LBR };
	struct perf_event_attr attr = { 0 };

	assert_ok(call_graph__configure(&dwarf, &attr));
	assert_int_equal(attr.sample_type,
			 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	assert_int_equal(attr.sample_stack_user, 4096);
	assert_true(attr.exclude_callchain_user);

	attr = (struct perf_event_attr){ 0 };
	assert_ok(call_graph__configure(&lbr, &attr));
	assert_int_equal(attr.sample_type, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK);
	assert_true(attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
	assert_fails(call_graph__configure(&lbr, &attr), "both branches and lbr");
}

#define HEADER(words) ((uint64_t)(words)*8 << 48 | PERF_RECORD_SAMPLE)

/* Trims a sample of an ip, a copy of 4 words with 'used' bytes in use, and a weight. */
static void assert_trims(uint64_t used, size_t limit, const uint64_t *expected)
{
	const struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_WEIGHT |
							     PERF_SAMPLE_STACK_USER };
	uint64_t record[] = { HEADER(9), 0x1234, 32, 10, UINT64_MAX, 12, 13, used, 77 };
	uint64_t copy[ARRAY_SIZE(record)];
	const size_t size = expected[0] >> 48;
	struct sample_plan plan;

	sample_plan__init(&plan, &attr);
	assert_int_equal(
		sample_record__trim_stack(&attr, &plan, (uint8_t *)record, limit, (uint8_t *)copy),
		size);
	assert_memory_equal(copy, expected, size);
	sample_record__trim_stack(&attr, &plan, (uint8_t *)record, limit, (uint8_t *)record);
	assert_memory_equal(record, expected, size);
	assert_int_equal(
		sample_record__trim_stack(&attr, &plan, (uint8_t *)record, limit, (uint8_t *)copy),
		size);
	assert_memory_equal(copy, expected, size);
}

TEST(trims_a_copy_to_the_bytes_in_use)
{
	assert_trims(32, SIZE_MAX, (uint64_t[]){ HEADER(9), 0x1234, 32, 10, -1, 12, 13, 32, 77 });
	assert_trims(9, SIZE_MAX, (uint64_t[]){ HEADER(7), 0x1234, 16, 10, 0xff, 9, 77 });
	assert_trims(32, 15, (uint64_t[]){ HEADER(6), 0x1234, 8, 10, 8, 77 });
	assert_trims(0, SIZE_MAX, (uint64_t[]){ HEADER(4), 0x1234, 0, 77 });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parses_modes_as_people_type_them),
		cmocka_unit_test(asks_the_kernel_for_what_each_mode_needs),
		cmocka_unit_test(trims_a_copy_to_the_bytes_in_use),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
