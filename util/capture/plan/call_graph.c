#include "util/capture/plan/call_graph.h"

#include "util/base/text.h"
#include "util/unwind/unwind_arch.h"

#include <strings.h>

static const struct {
	const char *name;
	struct call_graph graph;
} modes[] = {
	{ "fp", { .mode = CALL_GRAPH_FRAME_POINTERS } },
	{ "dwarf", { .mode = CALL_GRAPH_DWARF, .stack_size = DEFAULT_STACK_COPY_SIZE } },
	{ "unwind", { .mode = CALL_GRAPH_UNWIND, .stack_size = MAX_STACK_COPY_SIZE } },
	{ "lbr", { .mode = CALL_GRAPH_LBR } },
	{ "no", { .mode = CALL_GRAPH_NONE } },
};

static struct error *parse_mode(struct call_graph *graph, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		if (strcasecmp(name, modes[i].name) == 0) {
			*graph = modes[i].graph;
			return NULL;
		}
	}
	return error__hint(error__usage("unknown way to record stacks: '%s'", name),
			   "choose fp[,depth], dwarf[,size], unwind[,size] or lbr");
}

static struct error *parse_stack_size(struct call_graph *graph, const char *text)
{
	uint64_t size;

	TRY(text__to_size(text, &size));
	if (size == 0 || size > MAX_STACK_COPY_SIZE)
		return error__usage("a stack size of '%s' is not between 1 and %d bytes", text,
				    MAX_STACK_COPY_SIZE);
	graph->stack_size = roundup(size, sizeof(uint64_t));
	graph->stack_size_is_given = true;
	return NULL;
}

static struct error *parse_depth(struct call_graph *graph, const char *text)
{
	uint64_t depth;

	TRY(text__to_u64(text, &depth));
	if (depth > UINT16_MAX)
		return error__usage("a depth of '%s' is more than %d frames", text, UINT16_MAX);
	graph->max_depth = depth;
	return NULL;
}

struct error *call_graph__parse(struct call_graph *graph, const char *text)
{
	CLEANUP(text_list__deinit) struct text_list words = { 0 };

	text_list__split(&words, text, ",");
	TRY(parse_mode(graph, words.count ? words.items[0] : ""));
	if (words.count == 1)
		return NULL;
	if (words.count == 2 && graph->stack_size)
		return parse_stack_size(graph, words.items[1]);
	if (words.count == 2 && graph->mode == CALL_GRAPH_FRAME_POINTERS)
		return parse_depth(graph, words.items[1]);
	return error__usage("too many values in '%s'", text);
}

static struct error *ask_for_stack_copies(const struct call_graph *graph,
					  const struct unwind_arch *arch,
					  struct perf_event_attr *attr)
{
	if (!arch)
		return error__hint(error__new("stacks can be unwound only on x86-64 and arm64"),
				   "follow frame pointers with -g");
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user |= arch->sample_mask;
	attr->sample_stack_user = graph->stack_size;
	attr->exclude_callchain_user = 1;
	return NULL;
}

static struct error *ask_for_branch_records(struct perf_event_attr *attr)
{
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return error__hint(
			error__usage("the CPU cannot record both branches and lbr stacks"),
			"leave out -b and -j, or use --call-graph unwind");
	attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
				   PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES |
				   PERF_SAMPLE_BRANCH_HW_INDEX;
	return NULL;
}

struct error *call_graph__configure(const struct call_graph *graph, struct perf_event_attr *attr)
{
	const struct unwind_arch *arch = unwind_arch__find(NULL);

	if (graph->mode == CALL_GRAPH_NONE)
		return NULL;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = graph->max_depth;
	/* Recent kernels refuse an ordinary user even the kernel frames that could never occur. */
	attr->exclude_callchain_kernel |= attr->exclude_kernel;
	if (graph->stack_size)
		return ask_for_stack_copies(graph, arch, attr);
	if (graph->mode == CALL_GRAPH_LBR)
		return ask_for_branch_records(attr);
	/* No frame record names the caller of a leaf that never saved its link register. */
	if (arch && unwind_arch__has_link_register(arch)) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user |= 1ULL << arch->sample_number[arch->link];
	}
	return NULL;
}
