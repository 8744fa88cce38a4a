/*
 * How to get from the registers at one instruction to those of its caller. A rule is small and has
 * no padding, so the few thousand that a large program has can be interned.
 */
#pragma once

#include "util/unwind/unwind_arch.h"

#include <stddef.h>

/* The CFA, or canonical frame address, is the stack pointer as it was before the call. */
enum recovery {
	RECOVERY_UNCHANGED,
	RECOVERY_UNDEFINED,
	RECOVERY_AT_OFFSET, /* saved at the CFA plus the operand */
	RECOVERY_IS_OFFSET, /* equal to the CFA plus the operand */
	RECOVERY_IN_REGISTER, /* the operand's */
	RECOVERY_AT_EXPRESSION, /* saved where the expression that starts at the operand leads */
	RECOVERY_IS_EXPRESSION,
};

struct register_rule {
	uint8_t number;
	uint8_t recovery;
	uint16_t expression_size;
	int32_t operand;
};

struct unwind_rule {
	const uint8_t *expressions; /* NULL if it uses none */
	/* Register 'number' plus the operand, unless it is RECOVERY_IS_EXPRESSION or _UNDEFINED. */
	struct register_rule cfa;
	uint32_t slot_span; /* if all that change are saved below the CFA, how far below; or 0 */
	uint8_t count;
	uint8_t return_register;
	bool outermost; /* the entry point of a program or thread */
	bool signal_frame; /* the "caller" was interrupted, and may have been on another stack */
	struct register_rule saved[UNWIND_REGISTER_COUNT]; /* those that change; 'count' exist */
};

static inline size_t unwind_rule__size(const struct unwind_rule *rule)
{
	return offsetof(struct unwind_rule, saved) + rule->count * sizeof(rule->saved[0]);
}

/* Its caller may be on another stack, and only the frame pointer leads there. */
static inline bool unwind_rule__switches_stacks(const struct unwind_rule *rule)
{
	return rule->cfa.recovery == RECOVERY_UNDEFINED;
}

/* NULL if the register keeps its value. */
static inline const struct register_rule *unwind_rule__find(const struct unwind_rule *rule,
							    uint8_t number)
{
	for (uint32_t i = 0; i < rule->count; i++) {
		if (rule->saved[i].number == number)
			return &rule->saved[i];
	}
	return NULL;
}
