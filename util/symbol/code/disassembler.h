/* Turns x86 and arm64 machine code into text, through capstone. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/output.h"

enum instruction_kind {
	INSTRUCTION_PLAIN,
	INSTRUCTION_JUMP,
	INSTRUCTION_CALL,
	INSTRUCTION_RETURN,
	INSTRUCTION_UNKNOWN, /* shown as its bytes */
};

struct instruction {
	enum instruction_kind kind;
	const uint8_t *bytes;
	uint32_t size;
	uint64_t address;
	uint64_t target; /* of a direct jump or call; or 0 */
	uint64_t reference; /* the data that it addresses relative to itself; or 0 */
};

struct disassembler;

/* Fails for a machine, an ELF EM_ number, that is not supported. */
MUST_CHECK struct error *disassembler__new(uint16_t machine, bool intel_syntax,
					   struct disassembler **disassembler);
void disassembler__delete(struct disassembler *disassembler);
DEFINE_OWNED(disassembler)

/* Takes one instruction from the cursor, which is not empty, and appends its text. */
struct instruction disassembler__next(struct disassembler *disassembler, struct cursor *code,
				      uint64_t address, struct output *text);
