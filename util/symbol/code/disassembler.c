#include "util/symbol/code/disassembler.h"

#include "util/base/alloc.h"

#include <capstone/capstone.h>
#include <elf.h>

enum { ARM_INSTRUCTION_SIZE = 4, MNEMONIC_WIDTH = 7 };

struct disassembler {
	uint16_t machine;
	csh handle;
	cs_insn *decoded;
};

struct error *disassembler__new(uint16_t machine, bool intel_syntax, struct disassembler **made)
{
	const bool is_arm = machine == EM_AARCH64;
	const cs_mode x86_mode = machine == EM_386 ? CS_MODE_32 : CS_MODE_64;
	csh handle;

	*made = NULL;
	if (!is_arm && machine != EM_X86_64 && machine != EM_386)
		return error__new("only x86 and arm64 code can be disassembled");

	const cs_err failure = is_arm ? cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &handle)
				      : cs_open(CS_ARCH_X86, x86_mode, &handle);

	if (failure)
		return error__new("cannot start capstone: %s", cs_strerror(failure));
	cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
	if (!is_arm && !intel_syntax)
		cs_option(handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);

	const struct disassembler disassembler = { machine, handle, cs_malloc(handle) };

	if (!disassembler.decoded)
		out_of_memory();
	*made = xmemdup(&disassembler, sizeof(disassembler));
	return NULL;
}

void disassembler__delete(struct disassembler *disassembler)
{
	if (!disassembler)
		return;
	cs_free(disassembler->decoded, 1);
	cs_close(&disassembler->handle);
	free(disassembler);
}

static void skip_x86_operand(struct cursor *code)
{
	enum { SCALED_INDEX = 4, NO_BASE = 5, IN_REGISTER = 3 };
	const uint8_t modrm = cursor__u8(code), mode = modrm >> 6;
	uint8_t base = modrm & 7;

	if (mode == IN_REGISTER)
		return;
	if (base == SCALED_INDEX)
		base = cursor__u8(code) & 7;
	if (mode == 1)
		cursor__u8(code);
	else if (mode == 2 || base == NO_BASE)
		cursor__u32(code);
}

/*
 * The size of an instruction with a VEX or EVEX prefix, or 0 for any other. Capstone misses or
 * misreads many of AVX-512's, which the C library's string functions are full of, and all that
 * followed one would be decoded from the wrong byte.
 */
static size_t vector_instruction_size(struct cursor code)
{
	enum { VEX2 = 0xc5, VEX3 = 0xc4, EVEX = 0x62, MAP_0F = 1, MAP_0F3A = 3, VZEROUPPER = 0x77 };
	static const uint8_t with_immediate[] = { 0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6 };
	const uint8_t *start = code.at;
	const uint8_t prefix = cursor__u8(&code), first = cursor__u8(&code);

	if (prefix != VEX2 && prefix != VEX3 && prefix != EVEX)
		return 0;
	cursor__bytes(&code, prefix == EVEX ? 2 : prefix == VEX3);

	const uint8_t map = prefix == VEX2 ? MAP_0F : first & 7;
	const uint8_t opcode = cursor__u8(&code);

	if (map != MAP_0F || opcode != VZEROUPPER)
		skip_x86_operand(&code);
	if (map == MAP_0F3A ||
	    (map == MAP_0F && memchr(with_immediate, opcode, sizeof(with_immediate))))
		cursor__u8(&code);
	return code.overrun ? 0 : code.at - start;
}

static enum instruction_kind classify(const struct disassembler *disassembler)
{
	const cs_insn *decoded = disassembler->decoded;
	const bool is_arm = disassembler->machine == EM_AARCH64;

	/* Capstone 4 takes arm64's calls for jumps. */
	if (cs_insn_group(disassembler->handle, decoded, CS_GRP_CALL) ||
	    (is_arm && (decoded->id == ARM64_INS_BL || decoded->id == ARM64_INS_BLR)))
		return INSTRUCTION_CALL;
	if (cs_insn_group(disassembler->handle, decoded, CS_GRP_RET))
		return INSTRUCTION_RETURN;
	if (cs_insn_group(disassembler->handle, decoded, CS_GRP_JUMP) ||
	    cs_insn_group(disassembler->handle, decoded, CS_GRP_BRANCH_RELATIVE))
		return INSTRUCTION_JUMP;
	return INSTRUCTION_PLAIN;
}

static void find_x86_addresses(const cs_x86 *detail, bool branches, struct instruction *instruction)
{
	for (const cs_x86_op *operand = detail->operands;
	     operand < detail->operands + detail->op_count; operand++) {
		if (operand->type == X86_OP_IMM && branches)
			instruction->target = operand->imm;
		if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP)
			instruction->reference =
				instruction->address + instruction->size + operand->mem.disp;
	}
}

static void take_decoded(const struct disassembler *disassembler, struct instruction *instruction,
			 struct output *text)
{
	const cs_insn *decoded = disassembler->decoded;
	const cs_arm64 *arm = &decoded->detail->arm64;

	instruction->size = decoded->size;
	instruction->kind = classify(disassembler);

	const bool branches =
		instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_CALL;

	if (disassembler->machine != EM_AARCH64)
		find_x86_addresses(&decoded->detail->x86, branches, instruction);
	else if (branches && arm->op_count && arm->operands[arm->op_count - 1].type == ARM64_OP_IMM)
		instruction->target = arm->operands[arm->op_count - 1].imm;
	if (*decoded->op_str)
		output__printf(text, "%-*s %s", MNEMONIC_WIDTH, decoded->mnemonic, decoded->op_str);
	else
		output__text(text, decoded->mnemonic);
}

static void take_unknown(struct instruction *instruction, size_t size, struct output *text)
{
	instruction->kind = INSTRUCTION_UNKNOWN;
	instruction->size = size;
	output__printf(text, "%-*s", MNEMONIC_WIDTH, ".byte");
	for (size_t i = 0; i < size; i++)
		output__printf(text, "%s 0x%02x", i ? "," : "", instruction->bytes[i]);
}

struct instruction disassembler__next(struct disassembler *disassembler, struct cursor *code,
				      uint64_t address, struct output *text)
{
	struct instruction instruction = { .bytes = code->at, .address = address };
	const uint8_t *bytes = code->at;
	size_t left = cursor__left(code), known_size = 0;

	if (disassembler->machine == EM_AARCH64)
		known_size = MIN(left, ARM_INSTRUCTION_SIZE);
	else if (disassembler->machine == EM_X86_64)
		known_size = vector_instruction_size(*code);
	if (cs_disasm_iter(disassembler->handle, &bytes, &left, &address, disassembler->decoded) &&
	    (!known_size || known_size == disassembler->decoded->size))
		take_decoded(disassembler, &instruction, text);
	else
		take_unknown(&instruction, known_size ?: 1, text);
	cursor__bytes(code, instruction.size);
	return instruction;
}
