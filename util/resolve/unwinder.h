/*
 * Finds the callers in a sample's copy of the user stack: by CFI, and by frame pointers where there
 * is none. A caller is given as the last byte of its call, which belongs to the calling function
 * and line even where the return address does not.
 */
#pragma once

#include "util/resolve/frames.h"
#include "util/resolve/stack_stats.h"
#include "util/runtime/hotspot/hotspot.h"
#include "util/unwind/unwind_table.h"

struct unwinder {
	const struct unwind_arch *arch; /* NULL if it cannot be unwound */
	struct unwind_table *table;
	struct frames *frames;
	struct stack_stats *stats;
	VECTOR(const struct unwind_rule *) rules; /* by frame_id; NULL until asked for */
	struct id_map runtime_by_dso; /* an enum runtime_kind, once it is known */
	struct u64_vector functions;
};

struct unwound_stack {
	frame_id *frames; /* leaf first; the caller provides these three */
	uint64_t *addresses;
	uint32_t capacity;
	uint32_t depth;
	enum stack_end end;
	uint32_t generated_frames;

	/* Only the recorder has these. */
	struct hotspot *vm; /* adds the addresses of its functions, whose frames are ID_NONE */
	uint32_t nameless_frames; /* of generated code, though there is a VM */
	struct unwind_state *states; /* are filled in for each frame */
	uint32_t state_capacity;
};

/* A recording that does not name its architecture is taken to be of this one. */
void unwinder__init(struct unwinder *unwinder, const struct recording *recording,
		    struct frames *frames, struct stack_stats *stats);
void unwinder__deinit(struct unwinder *unwinder);

/* Adds how the stack ended to the stats. One that fills the capacity counts as whole. */
void unwinder__walk(struct unwinder *unwinder, struct address_space *space,
		    const struct perf_event_attr *attr, const struct sample *sample,
		    struct unwound_stack *stack);

/* NULL where nothing is known of the code. */
const struct unwind_rule *unwinder__rule(struct unwinder *unwinder, frame_id id);

/* The return address of the function at a frame, if that is still in the link register. */
bool unwinder__caller_in_link_register(struct unwinder *unwinder, const struct address_space *space,
				       const struct sample *sample, frame_id id, uint64_t *caller);
