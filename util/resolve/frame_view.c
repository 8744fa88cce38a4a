#include "util/resolve/frame_view.h"

/* An interpreter, whose frames are hidden from the leaf up to the one that ran the first function.
 */
struct fold {
	const struct dso *dso;
	uint32_t end;
};

static bool is_function(const struct call_list *calls, uint32_t index)
{
	return index >= calls->user_start && address__is_function(calls->addresses[index]);
}

static bool ran_function(const struct call_list *calls, uint32_t index)
{
	return index && is_function(calls, index - 1) && !is_function(calls, index);
}

static struct fold find_fold(const struct frames *frames, const struct call_list *calls)
{
	struct fold fold = {};

	for (uint32_t i = calls->user_start; i < calls->depth; i++) {
		if (!is_function(calls, i) || !(calls->addresses[i] & FUNCTION_FOLDS_INTERPRETER))
			continue;
		fold.end = i + 1;
		if (!fold.dso && i + 1 < calls->depth && !is_function(calls, i + 1))
			fold.dso = frames__get(frames, calls->frames[i + 1])->dso;
	}
	return fold;
}

static bool is_shown(enum frame_view view, const struct frame *frame, const struct call_list *calls,
		     uint32_t index, struct fold fold)
{
	const bool is_generated = frame->dso && frame->dso->kind == DSO_JIT;
	const bool is_managed = is_function(calls, index)
					? !(calls->addresses[index] & FUNCTION_IS_STUB)
					: is_generated;

	if (frame->is_truncation)
		return view != FRAMES_MANAGED;
	if (is_generated && ran_function(calls, index))
		return false;
	/* With -X perf, Python calls its evaluator through code that has the function's name. */
	if (is_generated && index && ran_function(calls, index - 1) &&
	    calls->addresses[index - 2] & FUNCTION_FOLDS_INTERPRETER)
		return view == FRAMES_ALL;
	if (view == FRAMES_MIXED)
		return !ran_function(calls, index) &&
		       !(index < fold.end && fold.dso && frame->dso == fold.dso);
	return view == FRAMES_ALL || is_managed == (view == FRAMES_MANAGED);
}

void frame_view__apply(enum frame_view view, const struct frames *frames, struct call_list *calls)
{
	const struct fold fold = view == FRAMES_MIXED ? find_fold(frames, calls) : (struct fold){};
	bool shown[MAX_STACK_DEPTH];
	uint32_t kept = 0;

	for (uint32_t i = 0; i < calls->depth; i++)
		shown[i] = is_shown(view, frames__get(frames, calls->frames[i]), calls, i, fold);
	for (uint32_t i = 0; i < calls->depth; i++) {
		calls->frames[kept] = calls->frames[i];
		calls->addresses[kept] = calls->addresses[i];
		calls->is_return_address[kept] = calls->is_return_address[i];
		kept += shown[i];
	}
	calls->depth = kept;
}
