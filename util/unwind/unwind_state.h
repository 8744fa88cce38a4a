/*
 * The registers of one frame, with the copy of the stack that they lead into. A step turns them
 * into the caller's. Neither the stack nor a rule is trusted.
 */
#pragma once

#include "util/data/sample.h"
#include "util/unwind/unwind_rule.h"

struct unwind_state {
	const struct unwind_arch *arch;
	const uint8_t *stack;
	uint64_t stack_start, stack_size;
	uint64_t known; /* one bit for each register */
	uint64_t values[UNWIND_REGISTER_COUNT];
	uint32_t expression_steps; /* so far, because an expression can loop */
	bool interrupted; /* ip is the next instruction to run, rather than a return address */
	bool sp_is_guessed; /* arm64's frame records do not say how large a frame is */
	bool outran_copy; /* the last step wanted bytes past the end of the copy */
};

/* False if the sample lacks the instruction or stack pointer of a 64-bit process. */
bool unwind_state__init(struct unwind_state *state, const struct unwind_arch *arch,
			const struct sample *sample);

/* Both fail if the caller cannot be found, and the state is then good only for 'outran_copy'. */
bool unwind_state__follow_rule(struct unwind_state *state, const struct unwind_rule *rule);
bool unwind_state__follow_frame_pointer(struct unwind_state *state);

static inline bool unwind_state__get(const struct unwind_state *state, uint64_t number,
				     uint64_t *value)
{
	if (number >= UNWIND_REGISTER_COUNT || !(state->known >> number & 1))
		return false;
	*value = state->values[number];
	return true;
}

/* Reads up to 8 bytes of the stack. */
static inline bool unwind_state__read(struct unwind_state *state, uint64_t address, size_t size,
				      uint64_t *value)
{
	/* An address further off than this is on another stack, or is none. */
	enum { MAX_STACK_SIZE = 64 * 1024 * 1024 };
	const uint64_t offset = address - state->stack_start;

	if (UNLIKELY(offset >= MAX_STACK_SIZE))
		return false;
	if (UNLIKELY(offset + size > state->stack_size)) {
		state->outran_copy = true;
		return false;
	}
	*value = 0;
	memcpy(value, state->stack + offset, size);
	return true;
}
