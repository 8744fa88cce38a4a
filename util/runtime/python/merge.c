#include "util/runtime/python/merge.h"

static bool is_evaluator(const struct native_stack *native, uint32_t index)
{
	return python_interpreter__evaluates_at(native->interpreter,
						native->addresses[index] - native->bias);
}

static uint32_t count_evaluators(const struct native_stack *native)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < native->depth; i++)
		count += is_evaluator(native, i);
	return count;
}

bool native_stack__has_evaluator(const struct native_stack *native)
{
	return count_evaluators(native);
}

static uint64_t sp_of(const struct native_stack *native, uint32_t index)
{
	const struct unwind_state *state = &native->states[MIN(index, native->depth - 1)];

	return index < native->depth ? state->values[state->arch->sp]
				     : state->stack_start + state->stack_size;
}

/* An evaluator that makes a tail call for each instruction leaves its state to that callee. */
static bool identify_call(const struct native_stack *native, uint32_t index,
			  struct python_sightings *sightings, struct sighting_query *query,
			  struct python_stack *stack)
{
	/* On x86-64, the top of a frame has the return address and six registers of its caller. */
	const uint64_t saved =
		unwind_arch__has_link_register(native->states->arch) ? 0 : 7 * sizeof(uint64_t);
	const uint16_t depth = stack->depth;

	if (python_sightings__identify(sightings, query, &native->states[index],
				       sp_of(native, index), sp_of(native, index + 1) - saved,
				       stack))
		return true;
	stack->depth = depth;
	query->found = 0;
	return index && query->process->layout.minor >= 14 &&
	       python_sightings__identify(sightings, query, &native->states[index - 1],
					  sp_of(native, index - 1), sp_of(native, index), stack);
}

bool native_stack__identify(const struct native_stack *native, struct python_sightings *sightings,
			    const struct sighting_query *query, struct python_stack *stack)
{
	/* Of the last frame of a stack that is cut, only a part is in the copy. */
	const uint32_t depth = native->depth - (native->depth > 1 && !native->is_whole);
	struct sighting_query asked = *query;

	stack->depth = stack->is_cut = 0;
	for (uint32_t i = 0; i < depth && !stack->is_cut; i++) {
		if (is_evaluator(native, i) && !identify_call(native, i, sightings, &asked, stack))
			return false;
	}
	return true;
}

struct merger {
	const struct python_stack *stack;
	uint32_t next;
	const struct python_code_table *codes;
	struct function_table *functions;
	uint64_t flags;
	struct u64_vector *merged;
};

static void add_frames(struct merger *merger, bool only_one_run)
{
	while (merger->next < merger->stack->depth) {
		const struct python_frame *frame = &merger->stack->frames[merger->next++];
		const uint64_t address =
			known_code__function(python_code_table__find(merger->codes, frame->code),
					     merger->functions, merger->flags, frame->instruction);

		if (address)
			vector__push(merger->merged, address);
		if (frame->is_entry && only_one_run)
			break;
	}
}

bool native_stack__merge(const struct native_stack *native, const struct python_stack *stack,
			 const struct python_code_table *codes, struct function_table *functions,
			 struct u64_vector *merged)
{
	struct merger merger = { stack,
				 0,
				 codes,
				 functions,
				 native->interpreter->is_alone ? FUNCTION_FOLDS_INTERPRETER : 0,
				 merged };
	uint32_t calls = count_evaluators(native), runs = 0;

	for (uint32_t i = 0; i < stack->depth; i++) {
		if (!python_code_table__find(codes, stack->frames[i].code))
			return false;
		runs += stack->frames[i].is_entry || i == stack->depth - 1U;
	}
	if (!runs || (!calls && native->is_whole))
		return false;

	/* The innermost call may not have begun its frame yet, or have left it already. */
	bool skips = native->is_whole && !stack->is_cut && calls == runs + 1;

	for (uint32_t i = 0; i < native->depth; i++) {
		if (is_evaluator(native, i)) {
			calls--;
			if (!skips)
				add_frames(&merger, calls || !native->is_whole);
			skips = false;
		}
		vector__push(merged, native->addresses[i]);
		if (stack->is_cut && merger.next == stack->depth)
			break;
	}
	add_frames(&merger, false);
	return true;
}
