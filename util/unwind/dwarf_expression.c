#include "util/unwind/dwarf_expression.h"

#include "util/base/leb128.h"

#include <dwarf.h>

/* A signal frame takes about 20 steps, and a function that realigns its stack about 10. */
enum { MAX_VALUES = 64, MAX_STEPS_PER_STACK = 16384 };

/* Whatever goes wrong fails the cursor, which ends the evaluation. */
struct evaluation {
	struct cursor code;
	const uint8_t *start;
	struct unwind_state *state;
	size_t count;
	uint64_t values[MAX_VALUES];
};

static uint64_t fail(struct evaluation *evaluation)
{
	cursor__fail(&evaluation->code);
	return 0;
}

static void push(struct evaluation *evaluation, uint64_t value)
{
	if (evaluation->count == MAX_VALUES)
		fail(evaluation);
	else
		evaluation->values[evaluation->count++] = value;
}

static uint64_t pop(struct evaluation *evaluation)
{
	return evaluation->count ? evaluation->values[--evaluation->count] : fail(evaluation);
}

static uint64_t peek(struct evaluation *evaluation, size_t depth)
{
	if (depth >= evaluation->count)
		return fail(evaluation);
	return evaluation->values[evaluation->count - 1 - depth];
}

/* Moves the top value down, below the 'depth' values under it. */
static void sink(struct evaluation *evaluation, size_t depth)
{
	if (depth >= evaluation->count) {
		fail(evaluation);
		return;
	}

	uint64_t *lowest = &evaluation->values[evaluation->count - 1 - depth];
	const uint64_t top = lowest[depth];

	memmove(lowest + 1, lowest, depth * sizeof(*lowest));
	*lowest = top;
}

static void branch(struct evaluation *evaluation, bool taken)
{
	const int16_t distance = (int16_t)cursor__u16(&evaluation->code);
	const ptrdiff_t target = evaluation->code.at - evaluation->start + distance;

	if (target < 0 || target > evaluation->code.end - evaluation->start)
		fail(evaluation);
	else if (taken)
		evaluation->code.at = evaluation->start + target;
}

static uint64_t register_plus_offset(struct evaluation *evaluation, uint64_t number)
{
	uint64_t value;

	if (!unwind_state__get(evaluation->state, number, &value))
		return fail(evaluation);
	return value + cursor__sleb128(&evaluation->code);
}

static uint64_t dereference(struct evaluation *evaluation, size_t size)
{
	uint64_t value;

	if (size == 0 || size > sizeof(value) ||
	    !unwind_state__read(evaluation->state, pop(evaluation), size, &value))
		return fail(evaluation);
	return value;
}

static uint64_t combine(struct evaluation *evaluation, uint8_t opcode)
{
	const uint64_t right = pop(evaluation);
	const uint64_t left = pop(evaluation);

	switch (opcode) {
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_div:
		return right ? (uint64_t)((__int128)(int64_t)left / (int64_t)right)
			     : fail(evaluation);
	case DW_OP_mod:
		return right ? left % right : fail(evaluation);
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_shra:
		return (int64_t)left >> MIN(right, 63);
	case DW_OP_eq:
		return left == right;
	case DW_OP_ne:
		return left != right;
	case DW_OP_lt:
		return (int64_t)left < (int64_t)right;
	case DW_OP_le:
		return (int64_t)left <= (int64_t)right;
	case DW_OP_gt:
		return (int64_t)left > (int64_t)right;
	case DW_OP_ge:
		return (int64_t)left >= (int64_t)right;
	default:
		return fail(evaluation);
	}
}

/* The value that an operation leaves on the stack. */
static uint64_t compute(struct evaluation *evaluation, uint8_t opcode)
{
	struct cursor *code = &evaluation->code;

	if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31)
		return opcode - DW_OP_lit0;
	if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31)
		return register_plus_offset(evaluation, opcode - DW_OP_breg0);
	switch (opcode) {
	case DW_OP_bregx:
		return register_plus_offset(evaluation, cursor__uleb128(code));
	case DW_OP_const1u:
		return cursor__u8(code);
	case DW_OP_const1s:
		return (int8_t)cursor__u8(code);
	case DW_OP_const2u:
		return cursor__u16(code);
	case DW_OP_const2s:
		return (int16_t)cursor__u16(code);
	case DW_OP_const4u:
		return cursor__u32(code);
	case DW_OP_const4s:
		return (int32_t)cursor__u32(code);
	case DW_OP_const8u:
	case DW_OP_const8s:
		return cursor__u64(code);
	case DW_OP_constu:
		return cursor__uleb128(code);
	case DW_OP_consts:
		return cursor__sleb128(code);
	case DW_OP_dup:
		return peek(evaluation, 0);
	case DW_OP_over:
		return peek(evaluation, 1);
	case DW_OP_pick:
		return peek(evaluation, cursor__u8(code));
	case DW_OP_deref:
		return dereference(evaluation, sizeof(uint64_t));
	case DW_OP_deref_size:
		return dereference(evaluation, cursor__u8(code));
	case DW_OP_abs:
		return (int64_t)peek(evaluation, 0) < 0 ? -pop(evaluation) : pop(evaluation);
	case DW_OP_neg:
		return -pop(evaluation);
	case DW_OP_not:
		return ~pop(evaluation);
	case DW_OP_plus_uconst:
		return pop(evaluation) + cursor__uleb128(code);
	default:
		return combine(evaluation, opcode);
	}
}

static void step(struct evaluation *evaluation)
{
	const uint8_t opcode = cursor__u8(&evaluation->code);

	if (opcode == DW_OP_drop)
		pop(evaluation);
	else if (opcode == DW_OP_swap || opcode == DW_OP_rot)
		sink(evaluation, opcode == DW_OP_swap ? 1 : 2);
	else if (opcode == DW_OP_skip || opcode == DW_OP_bra)
		branch(evaluation, opcode == DW_OP_skip || pop(evaluation));
	else if (opcode != DW_OP_nop)
		push(evaluation, compute(evaluation, opcode));
}

bool dwarf_expression__evaluate(struct cursor code, struct unwind_state *state,
				const uint64_t *first, uint64_t *result)
{
	struct evaluation evaluation = { .code = code, .start = code.at, .state = state };

	if (first)
		push(&evaluation, *first);
	while (cursor__left(&evaluation.code) && !evaluation.code.overrun) {
		if (++state->expression_steps > MAX_STEPS_PER_STACK)
			return false;
		step(&evaluation);
	}
	*result = pop(&evaluation);
	return !evaluation.code.overrun;
}
