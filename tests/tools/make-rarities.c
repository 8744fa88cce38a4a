/*
 * make-rarities attrs|records|damaged-header|cycle FILE [ARCH]: writes a recording with the
 * attribute fields, the sample fields and record types, or the faults that ordinary recordings
 * lack.
 */
#include "tests/support/builder.h"

#include <err.h>

#define PAIR(low, high) ((uint64_t)(uint32_t)(low) | (uint64_t)(high) << 32)
#define RECORD(type, misc, at, ...)                                                                \
	builder__record(builder, type, misc, (uint64_t[]){ __VA_ARGS__ },                          \
			sizeof((uint64_t[]){ __VA_ARGS__ }), at)

static void add_attrs(struct builder *builder)
{
	struct perf_event_attr full;

	memset(&full, 0xff, sizeof(full));
	full.type = PERF_TYPE_BREAKPOINT;
	full.sample_type = PERF_SAMPLE_MAX - 1;
	full.read_format = PERF_FORMAT_MAX - 1;
	full.branch_sample_type = (BRANCH_SAMPLE_COUNTERS << 1) - 1;
	full.__reserved_1 = full.__reserved_2 = full.__reserved_3 = 0;
	builder__event(builder, "full", full);
	full = (struct perf_event_attr){ .read_format = full.read_format };
	for (full.config = 0; full.config <= PERF_COUNT_HW_MAX; full.config++)
		builder__event(builder, "hardware", full);
	full.type = PERF_TYPE_SOFTWARE;
	for (full.config = 0; full.config <= PERF_COUNT_SW_MAX; full.config++)
		builder__event(builder, "software", full);
	full.type = PERF_TYPE_HW_CACHE;
	for (uint64_t i = 0; i <= PERF_COUNT_HW_CACHE_MAX; i++) {
		full.config = i | i % 3 << 8 | i % 2 << 16;
		builder__event(builder, "cache", full);
	}
	builder__sample(builder, (struct builder_sample){ .at = { 5, 10 }, .event = 1 });
}

static void put(struct output *body, uint64_t value)
{
	output__bytes(body, &value, sizeof(value));
}

#define PUT(body, ...)                                                                             \
	output__bytes(body, (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }))

static void add_full_sample(struct builder *builder, uint64_t registers)
{
	SCRATCH(body);

	PUT(&body, 1, 0x401000, PAIR(10, 11), 100, 0xadd, 3, 77);
	PUT(&body, 5000, 9, 8, 1, 2); /* value, enabled, running, id, lost */
	PUT(&body, 2, PERF_CONTEXT_USER, 0x401000);
	PUT(&body, PAIR(4, 0x12345678)); /* raw */
	PUT(&body, 24, 6); /* branches, hardware index */
	for (uint64_t i = 0; i < 24; i++)
		PUT(&body, 0x1000 + i, 0x2000 + i,
		    i % 16 | i * 99 << 4 | MIN(i, 15) << 20 | i % 4 << 24 | i % 8 << 26);
	put(&body, PERF_SAMPLE_REGS_ABI_64);
	for (int i = 0; i < __builtin_popcountll(registers); i++)
		put(&body, i * 0x1111);
	PUT(&body, 16, 1, 2, 8); /* stack */
	PUT(&body, 250, 0x5080021, 0x26); /* weight, data source, transaction */
	PUT(&body, PERF_SAMPLE_REGS_ABI_32, 0xa, 0xb);
	PUT(&body, 0xfee000, 1, 4096, 2 << 20); /* physical address, cgroup, page sizes */
	builder__record(builder, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body.data, body.length,
			NULL);
}

static void add_side_band(struct builder *builder)
{
	const struct builder_origin at = { 50, 10, 11, 3 };
	static const uint8_t build_id[20] = { 0xab, 0xcd, [19] = 1 };

	builder__comm(builder, at, "two words", true);
	builder__mmap(builder, (struct builder_mmap){ at, 0x400000, 0x2000, 0, "/bin/a", 7 });
	builder__mmap(builder,
		      (struct builder_mmap){ at, 0x500000, 0x1000, 0x3000, "/b.so", 0, build_id });
	RECORD(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA, &at,
	       PAIR(10, 11), 0x600000, 0x1000, 0, '/' | 'c' << 8);
	builder__cgroup(builder, 1, "/system.slice");
	builder__switch(builder, at, true, true);
	builder__lost(builder, at, 12);
	RECORD(PERF_RECORD_SWITCH_CPU_WIDE,
	       PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT, &at,
	       PAIR(20, 21));
	RECORD(PERF_RECORD_LOST_SAMPLES, 0, &at, 4);
	RECORD(PERF_RECORD_READ, 0, &at, PAIR(10, 11), 5000, 9, 8, 1, 2);
	RECORD(PERF_RECORD_THROTTLE, 0, &at, 50, 1, 1);
	RECORD(PERF_RECORD_AUX, 0, &at, 0x10, 0x20, 0xf);
	RECORD(PERF_RECORD_AUX_OUTPUT_HW_ID, 0, &at, 0x42);
	RECORD(PERF_RECORD_TEXT_POKE, PERF_RECORD_MISC_KERNEL, &at, 0xffffffff81000000,
	       PAIR(2 | 18 << 16, 0x04030201), 0x0c0b0a0908070605, 0x14131211100f0e0d);
	RECORD(RECORD_THREAD_MAP, 0, NULL, 2, 10, 0, 0, 11, 0, 0);
	RECORD(RECORD_CPU_MAP, 0, NULL, PAIR(4 << 16, 1 << 16), PAIR(2 | 5 << 16, 0));
	RECORD(RECORD_CPU_MAP, 0, NULL, PAIR(1 | 1 << 16, 8), 0x2d << 16, 0);
}

static void add_records(struct builder *builder, uint64_t registers)
{
	const uint64_t absent = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_AUX |
				PERF_SAMPLE_WEIGHT_STRUCT;

	builder__event(
		builder, "cycles",
		(struct perf_event_attr){
			.sample_type = (PERF_SAMPLE_MAX - 1) & ~absent,
			.read_format = (PERF_FORMAT_MAX - 1) & ~PERF_FORMAT_GROUP,
			.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_HW_INDEX,
			.sample_regs_user = registers,
			.sample_regs_intr = 3,
		});
	add_side_band(builder);
	add_full_sample(builder, registers);
}

/* Each section claims more items than it holds. */
static void add_damaged_header(struct builder *builder)
{
	static const enum feature lists[] = { FEATURE_CPU_TOPOLOGY,    FEATURE_NUMA_TOPOLOGY,
					      FEATURE_PMU_MAPPINGS,    FEATURE_CACHE,
					      FEATURE_MEMORY_TOPOLOGY, FEATURE_BPF_PROGRAMS,
					      FEATURE_BPF_BTF,	       FEATURE_CPU_PMU_CAPS,
					      FEATURE_CLOCK_DATA,      FEATURE_HYBRID_TOPOLOGY,
					      FEATURE_PMU_CAPS };

	builder__cpu_clock(builder, 0);
	builder__round(builder);
	builder__text_feature(builder, FEATURE_HOSTNAME, "two\nlines");
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		builder__feature(builder, lists[i], (uint32_t[]){ UINT32_MAX, 0, 0 }, 12);
}

static void add_cycle_of_forks(struct builder *builder)
{
	builder__cpu_clock(builder, 0);
	builder__fork(builder, (struct builder_origin){ 1, 20 }, 10, 10);
	builder__fork(builder, (struct builder_origin){ 2, 30 }, 20, 20);
	builder__fork(builder, (struct builder_origin){ 3, 10 }, 30, 30);
}

int main(int argc, char **argv)
{
	CLEANUP(builder__deinit) struct builder builder;

	builder__init(&builder);
	if (argc < 3)
		errx(EXIT_FAILURE, "usage: make-rarities KIND FILE [ARCH]");
	builder__text_feature(&builder, FEATURE_ARCH, argc > 3 ? argv[3] : "x86_64");
	builder__cpus(&builder, 8);
	if (strcmp(argv[1], "attrs") == 0)
		add_attrs(&builder);
	else if (strcmp(argv[1], "damaged-header") == 0)
		add_damaged_header(&builder);
	else if (strcmp(argv[1], "cycle") == 0)
		add_cycle_of_forks(&builder);
	else
		add_records(&builder, UINT64_MAX);
	builder__write(&builder, argv[2]);
	return 0;
}
