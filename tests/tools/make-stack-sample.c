/*
 * make-stack-sample FILE ARCH BINARY ITEM...: writes a recording of one made-up sample, in a
 * process that has all of BINARY mapped at 0x10000000, and 39 bits of address. The items choose
 *what the sample holds:
 *
 *	ip=ADDRESS	rNUMBER=VALUE (in rising order)	stack=WORD	chain=ADDRESS
 *	call=ADDRESS (a last branch record that leads to 'ip')	copy=BYTES (what was asked for)
 */
#include "tests/support/builder.h"
#include "util/base/text.h"
#include "util/symbol/elf/elf_file.h"

enum { PID = 100, LOAD_ADDRESS = 0x10000000, ADDRESS_BITS = 39, PAGE = 4096 };

struct contents {
	struct perf_event_attr attr;
	uint64_t ip;
	struct u64_vector chain, branches, registers, stack;
};

static void take_item(struct contents *contents, const char *item)
{
	struct perf_event_attr *attr = &contents->attr;
	const uint64_t value = strtoull(strchr(item, '=') + 1, NULL, 0);

	if (text__after(item, "ip=")) {
		contents->ip = value;
	} else if (text__after(item, "chain=")) {
		vector__push(&contents->chain, value);
	} else if (text__after(item, "stack=")) {
		vector__push(&contents->stack, value);
	} else if (text__after(item, "copy=")) {
		attr->sample_type |= PERF_SAMPLE_STACK_USER;
		attr->sample_stack_user = value;
	} else if (text__after(item, "call=")) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK;
		vector__push(&contents->branches, value);
		vector__push(&contents->branches, contents->ip);
		vector__push(&contents->branches, 0);
	} else {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user |= 1ULL << strtoul(item + 1, NULL, 10);
		vector__push(&contents->registers, value);
	}
}

static void put_list(struct u64_vector *body, uint64_t head, struct u64_vector *words)
{
	vector__push(body, head);
	vector__for_each (word, words)
		vector__push(body, *word);
	vector__deinit(words);
}

static void add_sample(struct builder *builder, struct contents *contents)
{
	const uint64_t fixed[] = { 1, contents->ip, (uint64_t)PID << 32 | PID, 2000, 0, 1 };
	const uint64_t type = contents->attr.sample_type;
	const uint64_t stack_size = contents->stack.count * sizeof(uint64_t);
	AUTO_VECTOR struct u64_vector body = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		vector__push(&body, fixed[i]);
	put_list(&body, contents->chain.count, &contents->chain);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_list(&body, contents->branches.count / 3, &contents->branches);
	if (type & PERF_SAMPLE_REGS_USER)
		put_list(&body, PERF_SAMPLE_REGS_ABI_64, &contents->registers);
	if (type & PERF_SAMPLE_STACK_USER)
		put_list(&body, stack_size, &contents->stack);
	if (stack_size)
		vector__push(&body, stack_size);
	builder__record(builder, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body.items,
			body.count * sizeof(uint64_t), NULL);
}

int main(int argc, char **argv)
{
	struct contents contents = { .attr = { .type = PERF_TYPE_SOFTWARE,
					       .sample_period = 1,
					       .sample_type = PERF_SAMPLE_CALLCHAIN } };
	const struct builder_origin origin = { .time = 1000, .pid = PID };
	CLEANUP(builder__deinit) struct builder builder;
	OWNED(elf_file) binary = NULL;

	builder__init(&builder);
	if (argc < 4 || elf_file__open(argv[3], &binary))
		return 2;
	for (int i = 4; i < argc; i++)
		take_item(&contents, argv[i]);
	builder__event(&builder, "cpu-clock", contents.attr);
	builder__text_feature(&builder, FEATURE_ARCH, argv[2]);
	builder__comm(&builder, origin, "made-up", true);
	builder__mmap(&builder, (struct builder_mmap){ .at = origin,
						       .start = LOAD_ADDRESS,
						       .length = binary->size,
						       .path = argv[3],
						       .build_id = binary->build_id.bytes });
	builder__mmap(&builder, (struct builder_mmap){ .at = origin,
						       .start = (1ULL << ADDRESS_BITS) - PAGE,
						       .length = PAGE,
						       .path = "[vdso]" });
	add_sample(&builder, &contents);
	builder__write(&builder, argv[1]);
	return 0;
}
