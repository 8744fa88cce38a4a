/* Turns a sample's callchain into frames, leaf first. */
#pragma once

#include "util/resolve/frames.h"
#include "util/session/machine.h"

struct stack_options {
	uint64_t max_depth; /* 0 keeps every frame */
	bool inlines; /* add a frame for each inlined call */
	/* One frame stands for all addresses outside any mapping: most are junk, and all differ. */
	bool merges_unmapped;
};

/* Valid until the next stack is resolved. To keep one, intern its frames. */
struct stack {
	const frame_id *frames;
	const uint64_t *addresses; /* where each frame's code lay in the process */
	uint32_t depth;
};

struct stack_resolver;

/* The arguments must outlive the resolver. */
struct stack_resolver *stack_resolver__new(const struct stack_options *options,
					   const struct recording *recording,
					   struct machine *machine, struct frames *frames);
void stack_resolver__delete(struct stack_resolver *resolver);

/* Empty for a sample that has no callchain. */
struct stack stack_resolver__resolve(struct stack_resolver *resolver, struct thread *thread,
				     const struct recorded_event *event,
				     const struct sample *sample);

/* Says how many of the stacks so far were cut short, why, and what to do. */
void stack_resolver__warn(struct stack_resolver *resolver, const struct log *log);
