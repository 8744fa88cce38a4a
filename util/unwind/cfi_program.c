#include "util/unwind/cfi_program.h"

#include "util/base/leb128.h"

#include <dwarf.h>

/* The three commonest instructions keep an operand in their low bits. */
enum { OPCODE_BITS = 0xc0, OPERAND_BITS = 0x3f };
enum { MAX_REMEMBERED_ROWS = 16 };

struct row {
	struct register_rule cfa;
	struct register_rule registers[UNWIND_REGISTER_COUNT];
};

/* Whatever makes no sense fails the cursor, which ends the program. */
struct program {
	const struct cfi_section *section;
	const struct cfi_entry *entry;
	struct cursor code;
	uint64_t distance; /* from the current location to the wanted address */
	uint64_t address;
	bool arrived;
	struct row row, initial;
	size_t remembered_count;
	struct row remembered[MAX_REMEMBERED_ROWS];
};

static int32_t narrow(struct program *program, uint64_t value)
{
	if ((int64_t)value != (int32_t)value)
		cursor__fail(&program->code);
	return (int32_t)value;
}

static uint8_t read_tracked_register(struct program *program)
{
	const uint64_t number = cursor__uleb128(&program->code);

	if (number < UNWIND_REGISTER_COUNT)
		return number;
	cursor__fail(&program->code);
	return 0;
}

static uint64_t read_factored(struct program *program, bool is_signed)
{
	return cursor__leb128(&program->code, is_signed) * program->entry->data_alignment;
}

static struct register_rule read_expression(struct program *program, enum recovery recovery)
{
	const uint64_t size = cursor__uleb128(&program->code);
	const uint64_t position = program->code.at - program->section->bytes.at;

	cursor__bytes(&program->code, size <= UINT16_MAX ? size : UINT64_MAX);
	return (struct register_rule){ .recovery = recovery,
				       .expression_size = size,
				       .operand = narrow(program, position) };
}

static struct register_rule offset_rule(struct program *program, enum recovery recovery,
					uint64_t offset)
{
	return (struct register_rule){ .recovery = recovery, .operand = narrow(program, offset) };
}

static struct register_rule read_register_rule(struct program *program, uint8_t opcode,
					       uint64_t number)
{
	switch (opcode) {
	case DW_CFA_offset:
	case DW_CFA_offset_extended:
		return offset_rule(program, RECOVERY_AT_OFFSET, read_factored(program, false));
	case DW_CFA_offset_extended_sf:
		return offset_rule(program, RECOVERY_AT_OFFSET, read_factored(program, true));
	case DW_CFA_GNU_negative_offset_extended:
		return offset_rule(program, RECOVERY_AT_OFFSET, -read_factored(program, false));
	case DW_CFA_val_offset:
		return offset_rule(program, RECOVERY_IS_OFFSET, read_factored(program, false));
	case DW_CFA_val_offset_sf:
		return offset_rule(program, RECOVERY_IS_OFFSET, read_factored(program, true));
	case DW_CFA_register:
		return offset_rule(program, RECOVERY_IN_REGISTER, cursor__uleb128(&program->code));
	case DW_CFA_expression:
		return read_expression(program, RECOVERY_AT_EXPRESSION);
	case DW_CFA_val_expression:
		return read_expression(program, RECOVERY_IS_EXPRESSION);
	case DW_CFA_restore:
	case DW_CFA_restore_extended:
		return program->initial.registers[number < UNWIND_REGISTER_COUNT ? number : 0];
	case DW_CFA_undefined:
		return (struct register_rule){ .recovery = RECOVERY_UNDEFINED };
	case DW_CFA_same_value:
		return (struct register_rule){ .recovery = RECOVERY_UNCHANGED };
	default:
		cursor__fail(&program->code);
		return (struct register_rule){ 0 };
	}
}

/* Rules for vector and other registers that no sample holds are read and dropped. */
static void change_register(struct program *program, uint8_t opcode, uint64_t number)
{
	const struct register_rule rule = read_register_rule(program, opcode, number);

	if (number < UNWIND_REGISTER_COUNT)
		program->row.registers[number] = rule;
}

static void change_cfa(struct program *program, uint8_t opcode)
{
	struct register_rule *cfa = &program->row.cfa;

	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
	    opcode == DW_CFA_def_cfa_register) {
		cfa->number = read_tracked_register(program);
		cfa->recovery = RECOVERY_IS_OFFSET;
		cfa->expression_size = 0;
	} else if (cfa->recovery == RECOVERY_IS_EXPRESSION) {
		cursor__fail(&program->code);
	}
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
		cfa->operand = narrow(program, cursor__uleb128(&program->code));
	else if (opcode != DW_CFA_def_cfa_register)
		cfa->operand = narrow(program, read_factored(program, true));
}

static void advance(struct program *program, uint64_t steps)
{
	const uint64_t bytes = steps * program->entry->code_alignment;

	program->arrived = bytes > program->distance;
	program->distance -= bytes;
}

static void set_location(struct program *program)
{
	const uint64_t location = cfi_section__read_address(program->section, &program->code,
							    program->entry->address_encoding);

	program->arrived = location > program->address;
	program->distance = program->address - location;
}

static void remember_row(struct program *program)
{
	if (program->remembered_count == MAX_REMEMBERED_ROWS)
		cursor__fail(&program->code);
	else
		program->remembered[program->remembered_count++] = program->row;
}

static void restore_row(struct program *program)
{
	if (program->remembered_count == 0)
		cursor__fail(&program->code);
	else
		program->row = program->remembered[--program->remembered_count];
}

static void run_extended(struct program *program, uint8_t opcode)
{
	struct cursor *code = &program->code;

	switch (opcode) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state: /* signatures are stripped whatever the state */
		break;
	case DW_CFA_GNU_args_size:
		cursor__uleb128(code);
		break;
	case DW_CFA_set_loc:
		set_location(program);
		break;
	case DW_CFA_advance_loc1:
		advance(program, cursor__u8(code));
		break;
	case DW_CFA_advance_loc2:
		advance(program, cursor__u16(code));
		break;
	case DW_CFA_advance_loc4:
		advance(program, cursor__u32(code));
		break;
	case DW_CFA_remember_state:
		remember_row(program);
		break;
	case DW_CFA_restore_state:
		restore_row(program);
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
		change_cfa(program, opcode);
		break;
	case DW_CFA_def_cfa_expression:
		program->row.cfa = read_expression(program, RECOVERY_IS_EXPRESSION);
		break;
	default:
		change_register(program, opcode, cursor__uleb128(code));
	}
}

static bool run(struct program *program, struct cursor code)
{
	program->code = code;
	while (!program->arrived && cursor__left(&program->code)) {
		const uint8_t byte = cursor__u8(&program->code);

		if ((byte & OPCODE_BITS) == DW_CFA_advance_loc)
			advance(program, byte & OPERAND_BITS);
		else if (byte & OPCODE_BITS)
			change_register(program, byte & OPCODE_BITS, byte & OPERAND_BITS);
		else
			run_extended(program, byte);
	}
	return !program->code.overrun;
}

static uint32_t slot_span(const struct unwind_rule *rule)
{
	int64_t lowest = 0;

	for (const struct register_rule *saved = rule->saved; saved < rule->saved + rule->count;
	     saved++) {
		if (saved->recovery != RECOVERY_AT_OFFSET ||
		    saved->operand > -(int)sizeof(uint64_t))
			return 0;
		lowest = MIN(lowest, saved->operand);
	}
	return -lowest;
}

static void condense(const struct program *program, const struct unwind_arch *arch,
		     struct unwind_rule *rule)
{
	const struct row *row = &program->row;
	bool has_expressions = row->cfa.recovery == RECOVERY_IS_EXPRESSION;

	rule->cfa = row->cfa;
	rule->count = 0;
	rule->return_register = program->entry->return_register;
	rule->outermost = row->registers[rule->return_register].recovery == RECOVERY_UNDEFINED;
	rule->signal_frame = program->entry->signal_frame;
	for (uint8_t number = 0; number < arch->register_count; number++) {
		struct register_rule saved = row->registers[number];

		if (saved.recovery == RECOVERY_UNCHANGED)
			continue;
		saved.number = number;
		rule->saved[rule->count++] = saved;
		has_expressions |= saved.recovery >= RECOVERY_AT_EXPRESSION;
	}
	rule->slot_span = slot_span(rule);
	rule->expressions = has_expressions ? program->section->bytes.at : NULL;
}

bool cfi_program__rule_at(const struct cfi_section *section, const struct unwind_arch *arch,
			  uint64_t address, struct unwind_rule *rule)
{
	struct cfi_entry entry;
	struct program program; /* not zeroed: most of it is room for remembered rows */

	if (!cfi_section__find(section, address, &entry) ||
	    entry.return_register >= arch->register_count)
		return false;
	memset(&program, 0, offsetof(struct program, remembered));
	program.section = section;
	program.entry = &entry;
	program.address = address;
	program.distance = address - entry.start;
	if (!run(&program, entry.initial_instructions))
		return false;
	program.initial = program.row;
	if (!run(&program, entry.instructions) || program.row.cfa.recovery == RECOVERY_UNCHANGED)
		return false;
	condense(&program, arch, rule);
	return true;
}
