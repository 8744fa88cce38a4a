/* Turns a sample's callchain into frames, leaf first. */
#pragma once

#include "util/resolve/frame_view.h"
#include "util/resolve/unwinder.h"
#include "util/session/chunk.h"

struct stack_options {
	uint64_t max_depth; /* 0 keeps every frame */
	enum frame_view view;
	bool inlines; /* add a frame for each inlined call */
	/* One frame stands for all addresses outside any mapping: most are junk, and all differ. */
	bool merges_unmapped;
};

/* Valid until the next stack is resolved. To keep one, intern its frames. */
struct stack {
	const frame_id *frames;
	const uint64_t *addresses; /* where each frame's code lay in the process */
	uint32_t depth;
	const bool *is_return_address; /* for each frame; NULL once inlined calls are added */
};

struct stack_resolver;

/* The arguments must outlive the resolver. */
struct stack_resolver *stack_resolver__new(const struct stack_options *options,
					   const struct recording *recording,
					   struct frames *frames);
void stack_resolver__delete(struct stack_resolver *resolver);

/* Empty for a sample that has no callchain. No other sample has the same number,
 * but for 0, which keeps it out of the check for frame pointers. */
struct stack stack_resolver__list(struct stack_resolver *resolver, struct task_snapshot *task,
				  const struct recorded_event *event, const struct sample *sample,
				  uint64_t number);
/* Gives a sample the instruction pointer and the mode of the first frame that the view shows. */
void stack_resolver__move_leaf(struct stack_resolver *resolver, struct task_snapshot *task,
			       const struct recorded_event *event, struct sample *sample);
/* Takes the stack that was just listed. It stays as it is unless the options say 'inlines'. */
struct stack stack_resolver__add_inlines(struct stack_resolver *resolver, struct stack calls);

/* For the recorder: only the callers in the sample's copy of the stack. */
void stack_resolver__unwind(struct stack_resolver *resolver, struct address_space *space,
			    const struct perf_event_attr *attr, const struct sample *sample,
			    struct unwound_stack *stack);

void stack_resolver__take_counts(struct stack_resolver *resolver,
				 const struct stack_resolver *other);
/* After all other dsos are marked: see stack_stats__prepare_sweep(). */
void stack_resolver__prepare_sweep(struct stack_resolver *resolver);
/* Says how many of the stacks so far were cut short, why, and what to do. */
void stack_resolver__warn(struct stack_resolver *resolver, const struct log *log);
/* Says so if the kernel's walks were misled by code without frame pointers; and then returns true.
 */
bool stack_resolver__warn_of_frame_pointers(struct stack_resolver *resolver, const struct log *log);
/* See stack_stats__lost_in_jit(). */
const struct dso *stack_resolver__lost_in_jit(const struct stack_resolver *resolver);
