/* How an event records stacks: the argument of --call-graph, and what it asks of the kernel. */
#pragma once

#include "util/base/error.h"
#include "util/data/format.h"

#include <stdbool.h>

enum call_graph_mode {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FRAME_POINTERS, /* -g: the kernel follows frame pointers */
	CALL_GRAPH_DWARF, /* the file holds copies of the stack, for readers to unwind */
	CALL_GRAPH_LBR, /* the CPU's last branch records */
	CALL_GRAPH_UNWIND, /* copies of the stack are unwound while recording */
};

enum {
	DEFAULT_STACK_COPY_SIZE = 8192,
	MAX_STACK_COPY_SIZE = 65528, /* the size of a record has 16 bits */
};

/* A zeroed one records no stacks. */
struct call_graph {
	enum call_graph_mode mode;
	/* Bytes that the kernel reserves in the ring for each sample: a multiple of 8, or 0. */
	uint32_t stack_size;
	bool stack_size_is_given; /* by the user, rather than a default that may be lowered */
	uint16_t max_depth; /* of the kernel's walk; 0 leaves it to kernel.perf_event_max_stack */
};

/* Takes "fp[,depth]", "dwarf[,size]", "unwind[,size]", "lbr" or "no". */
MUST_CHECK struct error *call_graph__parse(struct call_graph *graph, const char *text);

/* Adds what the mode needs to an attr. Fails if that conflicts with what the attr asks for. */
MUST_CHECK struct error *call_graph__configure(const struct call_graph *graph,
					       struct perf_event_attr *attr);

/* Upstream's unwinder finds where a file was loaded from its data mappings: attr.mmap_data. */
static inline bool call_graph__needs_data_mappings(const struct call_graph *graph)
{
	return graph->mode == CALL_GRAPH_DWARF;
}
