#include "util/resolve/unwinder.h"

#include "util/runtime/runtime_file.h"
#include "util/unwind/known_code.h"

#include <sys/mman.h>

enum { SMALLEST_PAGE = 4096, WORD = sizeof(uint64_t) };

struct walk {
	struct unwinder *unwinder;
	struct address_space *space;
	const struct sample *sample;
	struct unwind_state state;
	const struct dso *dso; /* of the last frame */
	const struct dso *missing_file; /* one that a frame pointer led through */
};

/* Kept for a frame of which nothing is known, so that it is not looked up again. */
static const struct unwind_rule no_rule;

void unwinder__init(struct unwinder *unwinder, const struct recording *recording,
		    struct frames *frames, struct stack_stats *stats)
{
	const struct unwind_arch *arch = unwind_arch__find(recording->arch);

	*unwinder = (struct unwinder){ arch, frames->unwinding, frames, stats };
}

void unwinder__deinit(struct unwinder *unwinder)
{
	vector__deinit(&unwinder->rules);
	id_map__deinit(&unwinder->runtime_by_dso);
	vector__deinit(&unwinder->functions);
}

static void learn_rule(struct unwinder *unwinder, frame_id id)
{
	const struct frame *frame = frames__get(unwinder->frames, id);
	const struct unwind_rule *rule = NULL;

	if (unwinder->arch && frame->dso)
		rule = unwind_table__rule(unwinder->table, frame->dso, frame->offset);
	vector__extend(&unwinder->rules, (size_t)id + 1);
	unwinder->rules.items[id] = rule ?: &no_rule;
}

const struct unwind_rule *unwinder__rule(struct unwinder *unwinder, frame_id id)
{
	if (UNLIKELY(id >= unwinder->rules.count || !unwinder->rules.items[id]))
		learn_rule(unwinder, id);
	return unwinder->rules.items[id] == &no_rule ? NULL : unwinder->rules.items[id];
}

static frame_id add_frame(struct walk *walk, struct unwound_stack *stack,
			  const struct mapping *mapping, uint64_t address)
{
	const frame_id id =
		frames__add(walk->unwinder->frames, mapping, PERF_RECORD_MISC_USER, address);

	stack->addresses[stack->depth] = address;
	stack->frames[stack->depth++] = id;
	return id;
}

static bool is_python(struct unwinder *unwinder, struct dso *dso)
{
	if (id_map__get(&unwinder->runtime_by_dso, dso->id) == ID_NONE)
		id_map__set(&unwinder->runtime_by_dso, dso->id,
			    dso_table__runtime(unwinder->frames->dsos, dso));
	return id_map__get(&unwinder->runtime_by_dso, dso->id) == RUNTIME_PYTHON;
}

/* 'python -X perf' makes code with neither CFI nor a frame pointer, which pushes a word and calls.
 */
static bool follow_python_trampoline(struct walk *walk, const struct dso *callee)
{
	struct unwind_state *state = &walk->state;
	const uint64_t sp = state->values[state->arch->sp];
	struct unwind_rule rule;
	uint64_t caller = 0;

	if (unwind_arch__has_link_register(state->arch) || state->values[state->arch->fp] == sp)
		return false;
	for (int32_t pushed = state->interrupted ? 0 : WORD; pushed <= WORD; pushed += WORD) {
		const struct mapping *mapping =
			unwind_state__read(state, sp + pushed, WORD, &caller)
				? address_space__find(walk->space, caller)
				: NULL;

		if (!mapping || !(mapping->protection & PROT_EXEC) ||
		    (callee && callee != mapping->dso) || !is_python(walk->unwinder, mapping->dso))
			continue;
		unwind_rule__init_frameless(&rule, state->arch, pushed);
		return unwind_state__follow_rule(state, &rule);
	}
	return false;
}

__attribute__((noinline)) static bool follow_without_rule(struct walk *walk,
							  const struct dso *callee)
{
	if (walk->dso->kind == DSO_JIT && follow_python_trampoline(walk, callee))
		return true;
	if (!unwind_state__follow_frame_pointer(&walk->state))
		return false;
	if (unwind_table__lacks_file(walk->unwinder->table, walk->dso))
		walk->missing_file = walk->dso;
	return true;
}

/*
 * The kernel has followed the frame pointers too, into stacks that are not in the copy. Returns the
 * addresses that it found from the frame record at 'record' on, if it came there.
 */
static struct cursor kernel_walk_from(const struct walk *walk, uint64_t record)
{
	struct cursor chain = sample__user_callchain(walk->sample);
	struct unwind_state start;

	cursor__u64(&chain); /* the instruction pointer */
	unwind_state__init(&start, walk->state.arch, walk->sample);
	for (uint64_t at = start.values[start.arch->fp]; at != record && cursor__left(&chain);
	     cursor__u64(&chain)) {
		if (!unwind_state__read(&start, at, WORD, &at))
			cursor__fail(&chain);
	}
	return chain;
}

/* Go has come from a goroutine's stack to that of its thread. */
__attribute__((noinline)) static enum stack_end cross_stacks(struct walk *walk,
							     struct unwound_stack *stack)
{
	uint64_t record = 0;

	if (!unwind_state__get(&walk->state, walk->state.arch->fp, &record))
		return STACK_LOST;
	if (!record)
		return STACK_WHOLE;
	for (struct cursor chain = kernel_walk_from(walk, record);
	     cursor__left(&chain) && stack->depth < stack->capacity;) {
		const uint64_t address = cursor__u64(&chain) - 1;
		const struct mapping *mapping = address_space__find(walk->space, address);

		if (!mapping || !(mapping->protection & PROT_EXEC))
			return STACK_LOST;

		const struct unwind_rule *rule =
			unwinder__rule(walk->unwinder, add_frame(walk, stack, mapping, address));

		if (rule && (rule->outermost ||
			     (unwind_rule__switches_stacks(rule) && !cursor__left(&chain))))
			return STACK_WHOLE;
	}
	return STACK_CUT;
}

/* Adds the functions of a frame of generated code, and that frame. */
__attribute__((noinline)) static enum hotspot_step step_through_vm(struct walk *walk,
								   struct unwound_stack *stack,
								   const struct mapping *mapping,
								   uint64_t address)
{
	struct u64_vector *functions = &walk->unwinder->functions;

	functions->count = 0;

	const enum hotspot_step step = hotspot__step(stack->vm, &walk->state, functions);

	stack->nameless_frames += !functions->count;
	for (size_t i = 0; i < functions->count && stack->depth + 1 < stack->capacity; i++) {
		stack->addresses[stack->depth] = functions->items[i];
		stack->frames[stack->depth++] = ID_NONE;
	}
	if (step != HOTSPOT_FOREIGN)
		add_frame(walk, stack, mapping, address);
	return step;
}

/* A signature takes all the bits that addresses lack, and an arm64 kernel may give them only 39. */
static uint64_t strip_signature(const struct unwind_arch *arch, const struct address_space *space,
				uint64_t address)
{
	static const int narrower_widths[] = { 36, 39, 42, 47 };

	for (size_t i = 0; arch->address_mask != UINT64_MAX && i < ARRAY_SIZE(narrower_widths);
	     i++) {
		const uint64_t limit = 1ULL << narrower_widths[i];

		if (!address_space__first_from(space, limit))
			return address & (limit - 1);
	}
	return address & arch->address_mask;
}

static enum stack_end follow_frames(struct walk *walk, struct unwound_stack *stack)
{
	struct unwind_state *state = &walk->state;
	const struct unwind_arch *arch = state->arch;

	while (stack->depth < stack->capacity) {
		const uint64_t ip = state->values[arch->ip];
		const uint64_t address = ip - !state->interrupted;
		const struct mapping *mapping = address_space__find(walk->space, address);

		if (UNLIKELY(!mapping) && stack->depth &&
		    (state->values[arch->ip] = strip_signature(arch, walk->space, ip)) != ip)
			continue;
		/* Some runtimes end a stack with a return address of 0 instead of with CFI. */
		if (UNLIKELY(!mapping ||
			     (!state->interrupted && !(mapping->protection & PROT_EXEC))))
			return ip == 0 && stack->depth && !walk->missing_file ? STACK_WHOLE
									      : STACK_LOST;

		const struct dso *callee = walk->dso;

		walk->dso = mapping->dso;
		stack->generated_frames += walk->dso->kind == DSO_JIT;
		if (UNLIKELY(stack->depth < stack->state_capacity))
			stack->states[stack->depth] = *state;

		const enum hotspot_step step =
			UNLIKELY(stack->vm) && walk->dso->kind == DSO_JIT
				? step_through_vm(walk, stack, mapping, address)
				: HOTSPOT_FOREIGN;

		if (UNLIKELY(step == HOTSPOT_STEPPED))
			continue;
		if (UNLIKELY(step == HOTSPOT_STUCK))
			return state->outran_copy ? STACK_CUT : STACK_LOST;

		const struct unwind_rule *rule =
			unwinder__rule(walk->unwinder, add_frame(walk, stack, mapping, address));

		/* Nothing called a signal trampoline: the handler returns to its first byte. */
		if (UNLIKELY(rule && rule->signal_frame)) {
			stack->depth--;
			add_frame(walk, stack, mapping, ip);
		}
		if (rule && rule->outermost)
			break;
		if (UNLIKELY(rule && unwind_rule__switches_stacks(rule))) {
			if (!unwind_state__follow_frame_pointer(state))
				return cross_stacks(walk, stack);
		} else if (rule ? !unwind_state__follow_rule(state, rule)
				: !follow_without_rule(walk, callee)) {
			return state->outran_copy ? STACK_CUT : STACK_LOST;
		}
	}
	return STACK_WHOLE;
}

/* The kernel's copy stops short only at a page that it cannot read. */
static bool copy_hit_unreadable_page(const struct unwind_state *state,
				     const struct perf_event_attr *attr)
{
	return state->stack_size < attr->sample_stack_user &&
	       (state->stack_size == 0 ||
		(state->stack_start + state->stack_size) % SMALLEST_PAGE == 0);
}

static enum stack_end walk_sample(struct walk *walk, const struct perf_event_attr *attr,
				  const struct sample *sample, struct unwound_stack *stack)
{
	const struct unwind_arch *arch = walk->unwinder->arch;

	if (sample->user_registers.abi == PERF_SAMPLE_REGS_ABI_NONE)
		return STACK_WHOLE; /* a kernel thread */
	if (!arch || !unwind_state__init(&walk->state, arch, sample))
		return STACK_UNSUPPORTED;

	const enum stack_end end = follow_frames(walk, stack);

	/* During exec, the registers belong to a program whose memory is gone. */
	if (end == STACK_LOST && (stack->depth == 0 || sample->stack_size == 0))
		return STACK_UNREADABLE;
	if (end == STACK_CUT && copy_hit_unreadable_page(&walk->state, attr))
		return STACK_UNREADABLE;
	return end;
}

void unwinder__walk(struct unwinder *unwinder, struct address_space *space,
		    const struct perf_event_attr *attr, const struct sample *sample,
		    struct unwound_stack *stack)
{
	struct stack_stats *stats = unwinder->stats;
	struct walk walk = { .unwinder = unwinder, .space = space, .sample = sample };

	stack->depth = 0;
	stack->end = walk_sample(&walk, attr, sample, stack);
	if (stack->depth == 0 && stack->capacity && sample->mode == PERF_RECORD_MISC_USER)
		add_frame(&walk, stack, address_space__find(space, sample->ip), sample->ip);
	stack_stats__add_end(stats, stack->end, walk.dso,
			     walk.dso && unwind_table__lacks_file(unwinder->table, walk.dso));
	if (stack->end == STACK_CUT)
		stats->largest_cut_copy = MAX(stats->largest_cut_copy, sample->stack_size);
	if (walk.missing_file)
		stack_stats__add_guesses(stats, walk.missing_file, 1);
}

bool unwinder__caller_in_link_register(struct unwinder *unwinder, const struct address_space *space,
				       const struct sample *sample, frame_id id, uint64_t *caller)
{
	const struct unwind_arch *arch = unwinder->arch;

	if (!arch || !unwind_arch__has_link_register(arch) ||
	    sample->user_registers.abi != PERF_SAMPLE_REGS_ABI_64 ||
	    !sample_registers__get(&sample->user_registers, arch->sample_number[arch->link],
				   caller))
		return false;

	const struct unwind_rule *rule = unwinder__rule(unwinder, id);

	*caller = strip_signature(arch, space, *caller);
	return rule && rule->return_register == arch->link && !unwind_rule__find(rule, arch->link);
}
