/*
 * make-stacks FILE SYMBOLS: makes a recording from lines on standard input:
 *
 *	COMM PID UID CGROUP EVENT SAMPLES PERIOD root;...;leaf
 *
 * EVENT is cpu-clock or page-faults. Functions live in the kernel, and are appended to SYMBOLS for
 * --kallsyms; but one named "lib" is an address in a missing library, and "jit" one in anonymous
 * memory. Uid 1001 is alice. Samples are a millisecond apart, from one second on.
 */
#include "tests/support/builder.h"
#include "util/base/names.h"
#include "util/base/text.h"

#include <err.h>
#include <inttypes.h>
#include <zlib.h>

#define KERNEL_START 0xffff800000000000ULL
enum { LIBRARY_START = 0x400000, JIT_START = 0x800000, MAPPING_SIZE = 0x1000, ALICE = 1001 };
enum { COMM, PID, UID, CGROUP, EVENT, SAMPLES, PERIOD, STACK, FIELD_COUNT };

struct maker {
	struct builder builder;
	struct names functions;
	struct id_map known_pids;
	FILE *symbols;
	uint64_t time;
};

static uint64_t hash_of(const char *text)
{
	return crc32(0, (const Bytef *)text, strlen(text));
}

static uint64_t number_of(const char *text)
{
	return strtoull(text, NULL, 0);
}

static uint64_t address_of(struct maker *maker, const char *name)
{
	const uint64_t start = KERNEL_START + (1 + hash_of(name)) * 256;
	const size_t known = maker->functions.by_id.count;

	if (strcmp(name, "lib") == 0 || strcmp(name, "jit") == 0)
		return (*name == 'l' ? LIBRARY_START : JIT_START) +
		       maker->time / NSEC_PER_MSEC % 16 + 1;
	if (names__add(&maker->functions, name)->id == known)
		fprintf(maker->symbols, "%" PRIx64 " T %s\n", start, name);
	return start + 1;
}

static void add_process(struct maker *maker, struct builder_origin at, char **fields)
{
	struct builder *builder = &maker->builder;

	id_map__set(&maker->known_pids, at.pid, 1);
	builder__comm(builder, at, fields[COMM], true);
	builder__uid(builder, at, number_of(fields[UID]));
	builder__cgroup(builder, hash_of(fields[CGROUP]), fields[CGROUP]);
	builder__mmap(builder,
		      (struct builder_mmap){ at, LIBRARY_START, MAPPING_SIZE, 0, "/missing/lib.so",
					     0, (const uint8_t *)"a twenty-byte number" });
	builder__mmap(builder, (struct builder_mmap){ at, JIT_START, MAPPING_SIZE, 0, "//anon" });
}

static void add_sample(struct maker *maker, char **fields, const struct text_list *stack)
{
	const struct builder_origin at = { maker->time, (int32_t)number_of(fields[PID]) };
	AUTO_VECTOR struct u64_vector chain = {};
	uint64_t context = 0;

	if (id_map__get(&maker->known_pids, at.pid) == ID_NONE)
		add_process(maker, at, fields);
	for (size_t i = stack->count; i--;) {
		const uint64_t address = address_of(maker, stack->items[i]);
		const uint64_t needed = address >> 63 ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;

		if (needed != context)
			vector__push(&chain, context = needed);
		vector__push(&chain, address);
	}
	builder__sample(&maker->builder, (struct builder_sample){
						 .at = at,
						 .event = strcmp(fields[EVENT], "page-faults") == 0,
						 .ip = chain.items[1],
						 .period = number_of(fields[PERIOD]),
						 .callchain = chain.items,
						 .callchain_count = chain.count,
						 .cgroup = hash_of(fields[CGROUP]),
					 });
	maker->time += NSEC_PER_MSEC;
}

static void add_line(struct maker *maker, const char *line)
{
	CLEANUP(text_list__deinit) struct text_list fields = {};
	CLEANUP(text_list__deinit) struct text_list stack = {};

	text_list__split(&fields, line, " ");
	if (fields.count != FIELD_COUNT)
		errx(EXIT_FAILURE, "a line needs %d fields: %s", FIELD_COUNT, line);
	text_list__split(&stack, fields.items[STACK], ";");
	for (uint64_t left = number_of(fields.items[SAMPLES]); left; left--)
		add_sample(maker, fields.items, &stack);
}

static void describe_machine(struct builder *builder)
{
	const uint64_t bits = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_CGROUP;

	builder__cpu_clock(builder, bits);
	builder__event(builder, "page-faults:u",
		       (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						 .config = PERF_COUNT_SW_PAGE_FAULTS,
						 .sample_period = 1,
						 .sample_type = bits });
	builder__traits(builder, TRAIT_UIDS);
	builder__user(builder, ALICE, "alice");
	builder__mmap(builder, (struct builder_mmap){ { .pid = -1 },
						      KERNEL_START,
						      1ULL << 41,
						      KERNEL_START,
						      "[kernel.kallsyms]_text" });
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(EXIT_FAILURE, "usage: make-stacks FILE SYMBOLS <LINES");

	AUTO_FCLOSE FILE *symbols = fopen(argv[2], "ae");
	struct maker maker = { .symbols = symbols, .time = NSEC_PER_SEC };
	AUTO_FREE char *line = NULL;
	size_t size = 0;

	if (!symbols)
		err(EXIT_FAILURE, "cannot open %s", argv[2]);
	fprintf(symbols, "%llx T _text\n", KERNEL_START);
	builder__init(&maker.builder);
	describe_machine(&maker.builder);
	while (getline(&line, &size, stdin) > 0)
		add_line(&maker, line);
	builder__write(&maker.builder, argv[1]);
	builder__deinit(&maker.builder);
	names__deinit(&maker.functions);
	id_map__deinit(&maker.known_pids);
	return 0;
}
