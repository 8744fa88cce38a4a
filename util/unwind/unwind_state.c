#include "util/unwind/unwind_state.h"

#include "util/unwind/dwarf_expression.h"

enum { WORD = sizeof(uint64_t) };

/* Each step needs the one before, so a copy that is not fetched ahead is a chain of cache misses.
 */
enum { FETCH_DISTANCE = 640 };

static void set_register(struct unwind_state *state, uint8_t number, uint64_t value)
{
	state->values[number] = value;
	state->known |= 1ULL << number;
}

bool unwind_state__init(struct unwind_state *state, const struct unwind_arch *arch,
			const struct sample *sample)
{
	const uint64_t needed = 1ULL << arch->sp | 1ULL << arch->ip;
	const struct sample_registers *sampled = &sample->user_registers;
	uint64_t by_number[64];
	size_t count = 0;

	*state = (struct unwind_state){ .arch = arch, .interrupted = true };
	if (sampled->abi != PERF_SAMPLE_REGS_ABI_64)
		return false;
	for (size_t at = 0; at < MIN(sample->stack_size, FETCH_DISTANCE); at += CACHE_LINE_SIZE)
		prefetch(sample->stack + at);
	for (uint64_t left = sampled->mask; left; left &= left - 1)
		by_number[__builtin_ctzll(left)] = load_u64(sampled->values + WORD * count++);
	for (uint8_t number = 0; number < arch->register_count; number++) {
		if (sampled->mask >> arch->sample_number[number] & 1)
			set_register(state, number, by_number[arch->sample_number[number]]);
	}
	state->stack = sample->stack;
	state->stack_start = state->values[arch->sp];
	state->stack_size = sample->stack_size;
	return (state->known & needed) == needed;
}

static struct cursor expression_of(const struct unwind_rule *rule, const struct register_rule *part)
{
	return cursor__over(rule->expressions + part->operand, part->expression_size);
}

/* Where sp is not known, the frame pointer still leads to the slot that holds the caller's. */
static bool cfa_from_frame_record(const struct unwind_state *state, const struct unwind_rule *rule,
				  uint64_t *cfa)
{
	const struct register_rule *saved = unwind_rule__find(rule, state->arch->fp);

	if (!saved || saved->recovery != RECOVERY_AT_OFFSET)
		return false;
	*cfa = state->values[state->arch->fp] - saved->operand;
	return true;
}

static bool find_cfa(struct unwind_state *state, const struct unwind_rule *rule, uint64_t *cfa)
{
	if (UNLIKELY(rule->cfa.recovery == RECOVERY_IS_EXPRESSION))
		return dwarf_expression__evaluate(expression_of(rule, &rule->cfa), state, NULL,
						  cfa);
	if (UNLIKELY(state->sp_is_guessed) && rule->cfa.number == state->arch->sp &&
	    !rule->signal_frame)
		return cfa_from_frame_record(state, rule, cfa);
	if (!unwind_state__get(state, rule->cfa.number, cfa))
		return false;
	*cfa += rule->cfa.operand;
	return true;
}

static bool recover(struct unwind_state *callee, const struct unwind_rule *rule,
		    const struct register_rule *saved, uint64_t cfa, uint64_t *value)
{
	uint64_t address = cfa + saved->operand;

	if (saved->recovery != RECOVERY_AT_OFFSET) {
		*value = address;
		if (saved->recovery == RECOVERY_IN_REGISTER)
			return unwind_state__get(callee, saved->operand, value);
		if (saved->recovery < RECOVERY_AT_EXPRESSION)
			return saved->recovery == RECOVERY_IS_OFFSET;
		if (!dwarf_expression__evaluate(expression_of(rule, saved), callee, &cfa, value))
			return false;
		if (saved->recovery == RECOVERY_IS_EXPRESSION)
			return true;
		address = *value;
	}
	/* An epilogue's CFI does not tell of pops: a slot below sp is back in its register. */
	if (address < callee->stack_start && saved->number != callee->arch->ip)
		return unwind_state__get(callee, saved->number, value);
	return unwind_state__read(callee, address, WORD, value);
}

static void recover_all(struct unwind_state *state, const struct unwind_rule *rule, uint64_t cfa)
{
	struct unwind_state callee = *state;

	set_register(state, state->arch->sp, cfa);
	for (uint32_t i = 0; i < rule->count; i++) {
		const struct register_rule *saved = &rule->saved[i];
		uint64_t value;

		if (recover(&callee, rule, saved, cfa, &value))
			set_register(state, saved->number, value);
		else
			state->known &= ~(1ULL << saved->number);
	}
	state->outran_copy = callee.outran_copy;
	state->expression_steps = callee.expression_steps;
}

/* The same for nearly every frame: one with only slots below the CFA, all of them in the copy. */
static bool recover_from_slots(struct unwind_state *state, const struct unwind_rule *rule,
			       uint64_t cfa)
{
	const uint64_t offset = cfa - state->stack_start;
	uint64_t known = state->known | 1ULL << state->arch->sp;

	if (!rule->slot_span || offset < rule->slot_span || offset > state->stack_size)
		return false;
	if (offset + FETCH_DISTANCE < state->stack_size) {
		prefetch(state->stack + offset + FETCH_DISTANCE);
		prefetch(state->stack + offset + FETCH_DISTANCE - CACHE_LINE_SIZE);
	}
	state->values[state->arch->sp] = cfa;
	for (const struct register_rule *saved = rule->saved; saved < rule->saved + rule->count;
	     saved++) {
		state->values[saved->number] = load_u64(state->stack + offset + saved->operand);
		known |= 1ULL << saved->number;
	}
	state->known = known;
	return true;
}

bool unwind_state__follow_rule(struct unwind_state *state, const struct unwind_rule *rule)
{
	const struct unwind_arch *arch = state->arch;
	/* Only a function that has made no call yet can be without a frame. */
	const uint64_t least_sp = state->values[arch->sp] + !state->interrupted;
	uint64_t cfa, ip;

	state->outran_copy = false;
	if (!find_cfa(state, rule, &cfa))
		return false;
	if (UNLIKELY(!recover_from_slots(state, rule, cfa)))
		recover_all(state, rule, cfa);
	if (!unwind_state__get(state, rule->return_register, &ip))
		return false;
	set_register(state, arch->ip, ip & arch->address_mask);
	state->interrupted = rule->signal_frame;
	state->sp_is_guessed = false;
	return rule->signal_frame || state->values[arch->sp] >= least_sp;
}

bool unwind_state__follow_frame_pointer(struct unwind_state *state)
{
	const struct unwind_arch *arch = state->arch;
	uint64_t record, fp, ip;

	state->outran_copy = false;
	if (!unwind_state__get(state, arch->fp, &record) || record % WORD ||
	    record < state->values[arch->sp] || !unwind_state__read(state, record, WORD, &fp) ||
	    !unwind_state__read(state, record + WORD, WORD, &ip))
		return false;
	state->known = 0;
	set_register(state, arch->fp, fp);
	set_register(state, arch->sp, record + 2 * WORD);
	set_register(state, arch->ip, ip & arch->address_mask);
	state->interrupted = false;
	state->sp_is_guessed = unwind_arch__has_link_register(arch);
	return true;
}
