#include "util/resolve/stack.h"

#include "util/resolve/frame_pointer_check.h"
#include "util/symbol/dso_sweep.h"

struct stack_resolver {
	const struct recording *recording;
	struct frames *frames;
	uint32_t max_shown_depth, max_depth; /* the latter before the view is applied */
	enum frame_view view;
	bool inlines, merges_unmapped;
	struct unwinder unwinder;
	struct stack_stats stats;
	struct frame_pointer_check frame_pointers;
	struct task_snapshot *task; /* of the sample in hand */
	uint64_t number;
	uint64_t walked; /* the addresses of its callchain */
	bool was_unwound; /* by our recorder */
	struct call_list calls;
	struct u32_vector expanded_frames;
	struct u64_vector expanded_addresses;
};

struct stack_resolver *stack_resolver__new(const struct stack_options *options,
					   const struct recording *recording, struct frames *frames)
{
	struct stack_resolver *resolver = xcalloc(1, sizeof(*resolver));

	resolver->recording = recording;
	resolver->frames = frames;
	resolver->view = options->view;
	resolver->max_shown_depth = MIN(options->max_depth ?: MAX_STACK_DEPTH, MAX_STACK_DEPTH);
	resolver->inlines = options->inlines;
	resolver->merges_unmapped = options->merges_unmapped;
	unwinder__init(&resolver->unwinder, recording, frames, &resolver->stats);
	return resolver;
}

void stack_resolver__delete(struct stack_resolver *resolver)
{
	if (!resolver)
		return;
	unwinder__deinit(&resolver->unwinder);
	stack_stats__deinit(&resolver->stats);
	vector__deinit(&resolver->expanded_frames);
	vector__deinit(&resolver->expanded_addresses);
	free(resolver);
}

static inline void add_frame(struct stack_resolver *resolver, frame_id frame, uint64_t address,
			     bool is_return_address)
{
	struct call_list *calls = &resolver->calls;

	if (UNLIKELY(calls->depth == resolver->max_depth))
		return;
	calls->frames[calls->depth] = frame;
	calls->addresses[calls->depth] = address;
	calls->is_return_address[calls->depth++] = is_return_address;
}

/* The calls that were inlined differ within a piece. */
static inline bool would_lose_inlines(const struct stack_resolver *resolver,
				      const struct mapping *mapping)
{
	return resolver->inlines && frames__pieces(resolver->frames, mapping) &&
	       frames__has_sources(resolver->frames, mapping->dso);
}

static inline frame_id frame_at(const struct stack_resolver *resolver, uint8_t mode,
				uint64_t address)
{
	const struct mapping *mapping = task_snapshot__mapping(resolver->task, mode, address);

	if (!mapping && resolver->merges_unmapped)
		address = 0;
	if (resolver->frames->grain == GRAIN_FUNCTION && !would_lose_inlines(resolver, mapping))
		return frames__add_function(resolver->frames, mapping, mode, address);
	return frames__add(resolver->frames, mapping, mode, address);
}

/* What the CFI says differs from one address of a function to the next. */
static frame_id exact_user_leaf(const struct stack_resolver *resolver)
{
	const uint64_t address = resolver->calls.addresses[resolver->calls.user_start];
	const frame_id leaf = resolver->calls.frames[resolver->calls.user_start];

	if (!frames__get(resolver->frames, leaf)->is_piece)
		return leaf;
	return frames__add(resolver->frames,
			   task_snapshot__mapping(resolver->task, PERF_RECORD_MISC_USER, address),
			   PERF_RECORD_MISC_USER, address);
}

static void add_address(struct stack_resolver *resolver, uint8_t mode, uint64_t address,
			bool is_return_address)
{
	add_frame(resolver, frame_at(resolver, mode, address), address, is_return_address);
}

/* The CPU mode of the addresses that follow a marker; false for a marker that no kernel writes. */
static bool mode_after_marker(uint64_t marker, uint8_t *mode)
{
	switch (marker) {
	case PERF_CONTEXT_HV:
		*mode = PERF_RECORD_MISC_HYPERVISOR;
		return true;
	case PERF_CONTEXT_KERNEL:
		*mode = PERF_RECORD_MISC_KERNEL;
		return true;
	case PERF_CONTEXT_USER:
		*mode = PERF_RECORD_MISC_USER;
		return true;
	case PERF_CONTEXT_GUEST:
	case PERF_CONTEXT_GUEST_KERNEL:
		*mode = PERF_RECORD_MISC_GUEST_KERNEL;
		return true;
	case PERF_CONTEXT_GUEST_USER:
		*mode = PERF_RECORD_MISC_GUEST_USER;
		return true;
	default:
		return false;
	}
}

static uint64_t callchain_entry(const struct sample *sample, uint64_t index)
{
	return load_u64(sample->callchain + index * sizeof(uint64_t));
}

/* Adds the entries from 'first' up to the next marker, and returns where that is. */
__attribute__((always_inline)) static inline uint64_t add_run(struct stack_resolver *resolver,
							      const struct sample *sample,
							      uint64_t first, uint8_t mode,
							      bool holds_calls)
{
	struct call_list *calls = &resolver->calls;
	const uint64_t count = sample->callchain_count;
	uint32_t depth = calls->depth;
	uint64_t i = first;

	for (; i < count && callchain_entry(sample, i) < PERF_CONTEXT_MAX; i++) {
		const uint64_t address = callchain_entry(sample, i);

		if (UNLIKELY(depth == resolver->max_depth))
			continue;
		calls->frames[depth] = frame_at(resolver, mode, address);
		calls->addresses[depth] = address;
		calls->is_return_address[depth++] = i > first && !holds_calls;
	}
	calls->depth = depth;
	if (mode != PERF_RECORD_MISC_USER && i > first)
		calls->user_start = depth;
	return i;
}

/* Returns how many addresses the chain has, those beyond the greatest depth included. */
static uint64_t add_callchain(struct stack_resolver *resolver, const struct sample *sample,
			      bool user_part_holds_calls)
{
	uint8_t mode = PERF_RECORD_MISC_USER;
	uint64_t next = 0, markers = 0;

	while (next < sample->callchain_count) {
		const uint64_t entry = callchain_entry(sample, next);

		if (entry >= PERF_CONTEXT_MAX && !mode_after_marker(entry, &mode)) {
			resolver->stats.damaged += entry != CONTEXT_USER_DEFERRED;
			break;
		}
		markers += entry >= PERF_CONTEXT_MAX;
		next += entry >= PERF_CONTEXT_MAX;
		if (mode == PERF_RECORD_MISC_USER)
			next = add_run(resolver, sample, next, PERF_RECORD_MISC_USER,
				       user_part_holds_calls);
		else
			next = add_run(resolver, sample, next, mode, false);
	}
	return next - markers;
}

static void mark_if_cut(struct stack_resolver *resolver, enum stack_end end)
{
	if (end == STACK_CUT)
		add_frame(resolver, frames__truncated(resolver->frames), 0, false);
}

static void add_stack_copy(struct stack_resolver *resolver, const struct perf_event_attr *attr,
			   const struct sample *sample)
{
	struct call_list *calls = &resolver->calls;
	struct unwound_stack stack = { .frames = calls->frames + calls->depth,
				       .addresses = calls->addresses + calls->depth,
				       .capacity = resolver->max_depth - calls->depth };

	unwinder__walk(&resolver->unwinder, &resolver->task->user, attr, sample, &stack);
	memset(calls->is_return_address + calls->depth, false, stack.depth);
	calls->depth += stack.depth;
	mark_if_cut(resolver, stack.end);
}

/* Our recorder tells how a stack ended by the number of markers after it. */
static void take_recorded_end(struct stack_resolver *resolver, const struct sample *sample)
{
	const struct call_list *calls = &resolver->calls;
	const struct dso *dso = NULL;
	enum stack_end end = STACK_WHOLE;

	while (end < STACK_END_COUNT - 1 && end < sample->callchain_count &&
	       callchain_entry(sample, sample->callchain_count - 1 - end) == PERF_CONTEXT_USER)
		end++;
	if (calls->depth)
		dso = frames__get(resolver->frames, calls->frames[calls->depth - 1])->dso;
	stack_stats__add_end(&resolver->stats, end, dso, false);
	mark_if_cut(resolver, end);
}

/* The CPU's record of the calls that are still open stands in for the walk of frame pointers. */
static void add_branch_records(struct stack_resolver *resolver, const struct sample *sample)
{
	struct call_list *calls = &resolver->calls;

	calls->depth = calls->user_start;
	add_address(resolver, PERF_RECORD_MISC_USER,
		    load_u64(sample->branches + offsetof(struct perf_branch_entry, to)), false);
	for (uint64_t i = 0; i < sample->branch_count; i++)
		add_address(resolver, PERF_RECORD_MISC_USER,
			    load_u64(sample->branches + i * sizeof(struct perf_branch_entry)),
			    false);
}

/* On arm64, no frame record names the caller of a function that has not saved its link register. */
static void insert_caller_of_leaf(struct stack_resolver *resolver, const struct sample *sample)
{
	struct call_list *calls = &resolver->calls;
	const uint32_t second = calls->user_start + 1, depth = calls->depth;
	const frame_id leaf = exact_user_leaf(resolver);
	uint64_t address;

	if (!unwinder__caller_in_link_register(&resolver->unwinder, &resolver->task->user, sample,
					       leaf, &address) ||
	    (second < depth && calls->addresses[second] == address))
		return;
	calls->depth = second;
	for (uint32_t i = second; i < depth; i++) {
		const uint64_t displaced = calls->addresses[i];

		add_address(resolver, PERF_RECORD_MISC_USER, address, true);
		address = displaced;
	}
	add_address(resolver, PERF_RECORD_MISC_USER, address, true);
}

static void review_kernel_walk(struct stack_resolver *resolver, const struct perf_event_attr *attr,
			       const struct sample *sample, uint64_t walked)
{
	const struct call_list *calls = &resolver->calls;

	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		return; /* another profiler has unwound the copy itself */
	stack_stats__add_walk(&resolver->stats, attr, walked);
	if (calls->user_start == calls->depth)
		return;
	if (calls->depth == walked && walked != attr->sample_max_stack &&
	    frame_pointer_check__wants(&resolver->frame_pointers, resolver->number))
		frame_pointer_check__add(&resolver->frame_pointers, resolver->number,
					 resolver->frames, exact_user_leaf(resolver),
					 calls->depth - calls->user_start > 1
						 ? calls->frames[calls->user_start + 1]
						 : ID_NONE);
	if (UNLIKELY(attr->sample_regs_user))
		insert_caller_of_leaf(resolver, sample);
}

static void add_recorded_chain(struct stack_resolver *resolver, const struct perf_event_attr *attr,
			       const struct sample *sample)
{
	resolver->was_unwound = resolver->recording->traits & TRAIT_UNWOUND &&
				attr->sample_stack_user &&
				!(attr->sample_type & PERF_SAMPLE_STACK_USER);
	resolver->walked = add_callchain(resolver, sample, resolver->was_unwound);
}

static void complete_user_part(struct stack_resolver *resolver, const struct perf_event_attr *attr,
			       const struct sample *sample)
{
	const struct call_list *calls = &resolver->calls;

	if (resolver->was_unwound)
		take_recorded_end(resolver, sample);
	else if (attr->sample_type & PERF_SAMPLE_STACK_USER && calls->user_start == calls->depth)
		add_stack_copy(resolver, attr, sample);
	else if ((attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) && sample->branch_count)
		add_branch_records(resolver, sample);
	else
		review_kernel_walk(resolver, attr, sample, resolver->walked);
}

__attribute__((noinline)) static void apply_view(struct stack_resolver *resolver)
{
	struct call_list *calls = &resolver->calls;

	frame_view__apply(resolver->view, resolver->frames, calls);
	calls->depth = MIN(calls->depth, resolver->max_shown_depth);
	if (!calls->depth && frame_view__shows_one_kind(resolver->view))
		add_address(resolver, PERF_RECORD_MISC_USER,
			    resolver->view == FRAMES_MANAGED ? NATIVE_PLACEHOLDER
							     : MANAGED_PLACEHOLDER,
			    false);
}

static void choose_frames(struct stack_resolver *resolver,
			  const struct perf_event_attr *attr __attribute__((unused)),
			  const struct sample *sample __attribute__((unused)))
{
	if (UNLIKELY(task_snapshot__has_view(resolver->task)))
		apply_view(resolver);
}

/* Each stage takes the calls as the one before has left them. */
static void (*const stages[])(struct stack_resolver *resolver, const struct perf_event_attr *attr,
			      const struct sample *sample) = { add_recorded_chain,
							       complete_user_part, choose_frames };

/* False for a sample that has no stack. */
static bool list_calls(struct stack_resolver *resolver, struct task_snapshot *task,
		       const struct perf_event_attr *attr, const struct sample *sample)
{
	resolver->task = task;
	resolver->max_depth =
		task_snapshot__has_view(task) ? MAX_STACK_DEPTH : resolver->max_shown_depth;
	resolver->calls.depth = resolver->calls.user_start = 0;
	if (!(attr->sample_type & PERF_SAMPLE_STACK_USER) && sample->callchain_count == 0)
		return false;
	resolver->stats.stacks++;
	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		stages[i](resolver, attr, sample);
	return true;
}

void stack_resolver__move_leaf(struct stack_resolver *resolver, struct task_snapshot *task,
			       const struct recorded_event *event, struct sample *sample)
{
	const struct call_list *calls = &resolver->calls;
	const bool shows_one_kind = frame_view__shows_one_kind(resolver->view);

	if (sample->mode != PERF_RECORD_MISC_USER && resolver->view != FRAMES_MANAGED)
		return;
	if (!list_calls(resolver, task, &event->attr, sample) && shows_one_kind) {
		add_address(resolver, sample->mode, sample->ip, false);
		apply_view(resolver);
	}
	if (!calls->depth || frames__get(resolver->frames, calls->frames[0])->is_truncation ||
	    frames__get(resolver->frames, calls->frames[0])->mode != PERF_RECORD_MISC_USER)
		return;
	sample->ip = calls->addresses[0];
	sample->mode = PERF_RECORD_MISC_USER;
}

struct stack stack_resolver__add_inlines(struct stack_resolver *resolver, struct stack calls)
{
	/* Whole steps are written, since a loop that ends with each run is mostly mispredicted. */
	enum { STEP = 8 };
	uint32_t depth = 0;

	if (!resolver->inlines || !calls.depth)
		return calls;
	for (uint32_t i = 0; i < calls.depth; i++) {
		const struct frame_run run = frames__expand(resolver->frames, calls.frames[i],
							    calls.is_return_address[i]);
		const uint64_t address = calls.addresses[i];

		vector__reserve(&resolver->expanded_frames, depth + run.count + STEP);
		vector__reserve(&resolver->expanded_addresses, depth + run.count + STEP);

		frame_id *frames = resolver->expanded_frames.items + depth;
		uint64_t *addresses = resolver->expanded_addresses.items + depth;

		for (uint32_t done = 0; done < run.count; done += STEP) {
			for (size_t level = 0; level < STEP; level++)
				frames[done + level] = run.first + done + level;
			for (size_t level = 0; level < STEP; level++)
				addresses[done + level] = address;
		}
		depth += run.count;
	}
	return (struct stack){ resolver->expanded_frames.items, resolver->expanded_addresses.items,
			       depth };
}

struct stack stack_resolver__list(struct stack_resolver *resolver, struct task_snapshot *task,
				  const struct recorded_event *event, const struct sample *sample,
				  uint64_t number)
{
	const struct call_list *calls = &resolver->calls;

	resolver->number = number;
	list_calls(resolver, task, &event->attr, sample);
	return (struct stack){ calls->frames, calls->addresses, calls->depth,
			       calls->is_return_address };
}

void stack_resolver__unwind(struct stack_resolver *resolver, struct address_space *space,
			    const struct perf_event_attr *attr, const struct sample *sample,
			    struct unwound_stack *stack)
{
	resolver->stats.stacks++;
	unwinder__walk(&resolver->unwinder, space, attr, sample, stack);
	resolver->stats.largest_cut_copy = 0; /* advising this very mode would not help */
}

void stack_resolver__take_counts(struct stack_resolver *resolver,
				 const struct stack_resolver *other)
{
	stack_stats__add(&resolver->stats, &other->stats);
	frame_pointer_check__merge(&resolver->frame_pointers, &other->frame_pointers);
}

void stack_resolver__prepare_sweep(struct stack_resolver *resolver)
{
	struct frame_pointer_check *check = &resolver->frame_pointers;

	stack_stats__prepare_sweep(&resolver->stats);
	for (size_t i = 0; i < check->count; i++) {
		if (check->probes[i].dso && !dso__survives(check->probes[i].dso))
			check->probes[i].dso = NULL;
	}
}

void stack_resolver__warn(struct stack_resolver *resolver, const struct log *log)
{
	stack_stats__warn(&resolver->stats, log);
}

bool stack_resolver__warn_of_frame_pointers(struct stack_resolver *resolver, const struct log *log)
{
	return frame_pointer_check__warn(&resolver->frame_pointers, &resolver->unwinder, log);
}

const struct dso *stack_resolver__lost_in_jit(const struct stack_resolver *resolver)
{
	return stack_stats__lost_in_jit(&resolver->stats);
}
