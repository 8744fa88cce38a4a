#include "util/probe/returns.h"

#include "util/symbol/code/disassembler.h"
#include "util/unwind/cfi_section.h"

#include <inttypes.h>

enum { MOST_PARTS = 32, LARGEST_FUNCTION = 16 << 20 };

struct part {
	uint64_t start, size;
};

struct sweep {
	const struct program *program;
	struct disassembler *disassembler;
	struct cfi_section frames;
	bool follows_jumps;
	VECTOR(struct part) parts;
	struct u64_vector *returns;
};

/* What the compiler has moved out of a function is entered with the frame in place, unlike a
 * callee. */
static bool is_cold_part(const struct cfi_entry *entry)
{
	enum { ADVANCE = 0x40, ADVANCE_MASK = 0xc0, LAST_LONG_ADVANCE = 4 };
	const uint8_t first = cursor__left(&entry->instructions) ? *entry->instructions.at : 0;

	return first > LAST_LONG_ADVANCE && (first & ADVANCE_MASK) != ADVANCE;
}

static bool follow(struct sweep *sweep, uint64_t target)
{
	struct cfi_entry entry;

	vector__for_each (part, &sweep->parts) {
		if (target - part->start < part->size)
			return true;
	}
	if (sweep->parts.count == MOST_PARTS ||
	    !cfi_section__find(&sweep->frames, target, &entry) ||
	    !(sweep->follows_jumps || is_cold_part(&entry)))
		return false;
	vector__push(&sweep->parts, (struct part){ entry.start, entry.size });
	return true;
}

/* A switch jumps through a table, or to an offset that was just added to the table's address. */
static bool is_switch(const char *jump, const char *before)
{
	return strstr(jump, "(, ") || text__after(jump, "notrack") ||
	       (text__after(before, "add") && !strpbrk(before, "$#"));
}

static bool sweep_part(struct sweep *sweep, struct part part)
{
	AUTO_FREE uint8_t *bytes =
		part.size && part.size < LARGEST_FUNCTION
			? elf_file__copy(sweep->program->file, part.start, part.size)
			: NULL;
	struct cursor code = cursor__over(bytes, part.size);
	SCRATCH(texts);

	for (size_t before = 0; cursor__left(&code);) {
		const size_t start = texts.length;
		const struct instruction next = disassembler__next(
			sweep->disassembler, &code, part.start + (code.at - bytes), &texts);

		output__char(&texts, '\0');
		/* What follows an unknown byte may be no instruction, and a probe there would
		 * change the code. */
		if (next.kind == INSTRUCTION_UNKNOWN && next.size == 1)
			return false;
		if (next.kind == INSTRUCTION_RETURN)
			vector__push(sweep->returns, next.address);
		if (next.kind == INSTRUCTION_JUMP &&
		    (next.target ? !follow(sweep, next.target)
				 : !is_switch(texts.data + start, texts.data + before)))
			return false;
		before = start;
	}
	return bytes;
}

bool program__find_returns(const struct program *program, const struct program_symbol *function,
			   bool follows_jumps, struct u64_vector *returns)
{
	OWNED(disassembler) disassembler = NULL;
	OWNED(error) error =
		disassembler__new(program->file->header.e_machine, false, &disassembler);
	struct sweep sweep = { program, disassembler, .follows_jumps = follows_jumps,
			       .returns = returns };
	bool is_whole = !error;

	cfi_section__init_from_file(&sweep.frames, program->file);
	vector__push(&sweep.parts, (struct part){ function->address, function->size });
	for (size_t i = 0; is_whole && i < sweep.parts.count; i++)
		is_whole = sweep_part(&sweep, sweep.parts.items[i]);
	cfi_section__deinit(&sweep.frames);
	vector__deinit(&sweep.parts);
	return is_whole;
}

struct error *program__check_instruction(const struct program *program,
					 const struct program_symbol *function, uint64_t offset)
{
	if (!offset)
		return NULL;
	if (offset >= function->size)
		return error__new("'%s' has only %" PRIu64 " bytes", function->name,
				  function->size);

	AUTO_FREE uint8_t *bytes = elf_file__copy(program->file, function->address,
						  MIN(function->size, (uint64_t)LARGEST_FUNCTION));
	struct cursor code = cursor__over(bytes, MIN(function->size, (uint64_t)LARGEST_FUNCTION));
	OWNED(disassembler) disassembler = NULL;
	SCRATCH(text);
	uint64_t at = 0;

	TRY(disassembler__new(program->file->header.e_machine, false, &disassembler));
	while (at < offset && cursor__left(&code))
		at += disassembler__next(disassembler, &code, at, &text).size;
	return at == offset ? NULL
			    : error__hint(error__new("no instruction begins at %s+%" PRIu64,
						     function->name, offset),
					  "the next is at +%" PRIu64, at);
}
