#include "tests/support/unit.h"

#include "util/symbol/elf/elf_file.h"
#include "util/unwind/cfi_program.h"
#include "util/unwind/dwarf_expression.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>

enum { START = 0x1000, STACK = 0x7000, RBX = 3, RBP = 6, RSP = 7, RIP = 16 };

#define BYTES(...)                                                                                 \
	cursor__over((const uint8_t[]){ __VA_ARGS__ }, sizeof((uint8_t[]){ __VA_ARGS__ }))

static const uint64_t stack_words[] = { 100, 101, 102, 103, 104, 105, 106, 107 };

static struct unwind_state make_state(void)
{
	return (struct unwind_state){
		.arch = unwind_arch__find("x86_64"),
		.stack = (const uint8_t *)stack_words,
		.stack_start = STACK,
		.stack_size = sizeof(stack_words),
		.known = 1 << RBX | 1 << RBP | 1 << RSP | 1 << RIP,
		.values = { [RBX] = STACK + 16, [RBP] = STACK + 32, [RSP] = STACK, [RIP] = START },
		.interrupted = true,
	};
}

/* Unwinds at an offset into a function of 256 bytes whose .debug_frame has these instructions. */
static bool step(struct cursor instructions, uint64_t offset, struct unwind_state *frame)
{
	/* What compilers write for x86-64: the CFA is rsp + 8, and rip is just below it. */
	static const char common[] =
		"\x0e\0\0\0\xff\xff\xff\xff\x01\0\x01\x78\x10\x0c\x07\x08\x90\x01";
	const uint64_t head[] = { 20 + cursor__left(&instructions), START, 256 };
	SCRATCH(bytes);
	CLEANUP(cfi_section__deinit) struct cfi_section section;
	struct unwind_rule rule;

	output__bytes(&bytes, common, sizeof(common) - 1);
	output__bytes(&bytes, head, sizeof(head));
	output__bytes(&bytes, instructions.at, cursor__left(&instructions));
	cfi_section__init_debug_frame(&section, cursor__over(bytes.data, bytes.length));
	*frame = make_state();
	return cfi_program__rule_at(&section, frame->arch, START + offset, &rule) &&
	       unwind_state__follow_rule(frame, &rule);
}

TEST(follows_a_prologue_and_an_epilogue)
{
	const struct cursor code =
		BYTES(DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 16, DW_CFA_offset | RBP, 2,
		      DW_CFA_advance_loc | 3, DW_CFA_def_cfa_register, RBP, DW_CFA_advance_loc1, 96,
		      DW_CFA_remember_state, DW_CFA_def_cfa, RSP, 8, DW_CFA_advance_loc | 1,
		      DW_CFA_restore_state);
	static const struct {
		uint64_t offset, ip, sp, fp;
	} cases[] = { { 0, 100, STACK + 8, STACK + 32 },
		      { 1, 101, STACK + 16, 100 },
		      { 99, 105, STACK + 48, 104 },
		      { 100, 100, STACK + 8, STACK + 32 },
		      { 255, 105, STACK + 48, 104 } };
	struct unwind_state frame;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(step(code, cases[i].offset, &frame));
		assert_int_equal(frame.values[RIP], cases[i].ip);
		assert_int_equal(frame.values[RSP], cases[i].sp);
		assert_int_equal(frame.values[RBP], cases[i].fp);
	}
	assert_false(step(code, 256, &frame));
}

TEST(recoveries_see_the_registers_of_the_callee)
{
	struct unwind_state frame;

	assert_true(step(BYTES(DW_CFA_def_cfa, RBX, 8, DW_CFA_register, RBX, RBP, DW_CFA_expression,
			       RBP, 2, DW_OP_breg3, 8),
			 0, &frame));
	assert_int_equal(frame.values[RIP], 102);
	assert_int_equal(frame.values[RBX], STACK + 32);
	assert_int_equal(frame.values[RBP], 103);
}

TEST(tells_a_short_copy_from_nonsense)
{
	struct unwind_state frame;

	assert_true(step(BYTES(DW_CFA_def_cfa_offset, 64), 0, &frame));
	assert_false(step(BYTES(DW_CFA_def_cfa_offset, 72), 0, &frame));
	assert_true(frame.outran_copy);
	assert_false(step(BYTES(DW_CFA_def_cfa, 0, 8), 0, &frame));
	assert_false(frame.outran_copy);
	assert_false(step(BYTES(DW_CFA_restore_state), 0, &frame));
	assert_false(step(BYTES(DW_CFA_def_cfa_offset), 0, &frame));
	assert_false(step(BYTES(DW_CFA_def_cfa_expression, 3, DW_OP_skip, 0xfd, 0xff), 0, &frame));
}

static void assert_evaluates(struct cursor code, uint64_t expected)
{
	struct unwind_state frame = make_state();
	uint64_t result = 0;

	assert_true(dwarf_expression__evaluate(code, &frame, NULL, &result));
	assert_int_equal(result, expected);
}

TEST(evaluates_expressions)
{
	assert_evaluates(BYTES(DW_OP_breg6, 0x78, DW_OP_deref), 103);
	assert_evaluates(BYTES(DW_OP_lit7, DW_OP_lit2, DW_OP_minus, DW_OP_lit3, DW_OP_shl), 40);
	assert_evaluates(BYTES(DW_OP_const1s, 0xf7, DW_OP_lit2, DW_OP_div, DW_OP_abs), 4);
	assert_evaluates(BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot), 2);
	assert_evaluates(BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_swap, DW_OP_over, DW_OP_plus), 3);
	assert_evaluates(BYTES(DW_OP_lit5, DW_OP_lit1, DW_OP_bra, 1, 0, DW_OP_neg), 5);
	assert_evaluates(BYTES(DW_OP_const1s, 0xff, DW_OP_lit0, DW_OP_lt), 1);
}

struct library {
	struct elf_file *file;
	struct cursor bytes, header;
	uint64_t address, header_address;
	GElf_Shdr text;
};

static struct library open_c_library(void)
{
	struct library library;
	Dl_info found;

	assert_true(dladdr(stdout, &found));
	assert_ok(elf_file__open(found.dli_fname, &library.file));
	library.bytes = elf_file__section_bytes(library.file, ".eh_frame", &library.address);
	library.header =
		elf_file__section_bytes(library.file, ".eh_frame_hdr", &library.header_address);
	assert_non_null(elf_file__section(library.file, ".text", &library.text));
	return library;
}

static uint64_t random_address(const struct library *library, uint64_t *seed)
{
	return library->text.sh_addr + random_below(seed, library->text.sh_size);
}

static void assert_same_rule(Dwarf_Frame *theirs, const struct unwind_rule *ours)
{
	Dwarf_Op room[3], *operations;
	size_t count;

	assert_int_equal(dwarf_frame_cfa(theirs, &operations, &count), 0);
	if (ours->cfa.recovery == RECOVERY_IS_OFFSET) {
		assert_int_equal(operations[0].number, ours->cfa.number);
		assert_int_equal(operations[0].number2, (int64_t)ours->cfa.operand);
	}
	for (int number = 0; number <= RIP; number++) {
		const struct register_rule *saved = unwind_rule__find(ours, number);

		assert_int_equal(dwarf_frame_register(theirs, number, room, &operations, &count),
				 0);

		const bool at_offset = count == 2 && operations[1].atom == DW_OP_plus_uconst;

		assert_int_equal(at_offset,
				 saved && saved->recovery == RECOVERY_AT_OFFSET && saved->operand);
		if (at_offset)
			assert_int_equal(operations[1].number, (int64_t)saved->operand);
	}
}

TEST(agrees_with_libdw_on_the_c_library)
{
	const struct library library = open_c_library();
	const struct unwind_arch *arch = unwind_arch__find(NULL);
	Dwarf_CFI *cfi = dwarf_getcfi_elf(library.file->elf);
	CLEANUP(cfi_section__deinit) struct cfi_section with_table, with_index;
	uint64_t seed = 1, described = 0;

	cfi_section__init_eh_frame(&with_table, library.bytes, library.address, library.header,
				   library.header_address);
	cfi_section__init_eh_frame(&with_index, library.bytes, library.address,
				   cursor__over(NULL, 0), 0);
	assert_non_null(with_table.table);
	for (int i = 0; i < 20000; i++) {
		const uint64_t address = random_address(&library, &seed);
		AUTO_FREE Dwarf_Frame *theirs = NULL;
		const bool is_described = dwarf_cfi_addrframe(cfi, address, &theirs) == 0;
		struct unwind_rule ours;

		assert_int_equal(cfi_program__rule_at(i % 2 ? &with_table : &with_index, arch,
						      address, &ours),
				 is_described);
		if (is_described)
			assert_same_rule(theirs, &ours);
		described += is_described;
	}
	assert_true(described > 15000);
	dwarf_cfi_end(cfi);
	elf_file__delete(library.file);
}

TEST(survives_damage)
{
	const struct library library = open_c_library();
	const size_t size = cursor__left(&library.bytes);
	AUTO_FREE uint8_t *damaged = xmemdup(library.bytes.at, size);
	CLEANUP(cfi_section__deinit) struct cfi_section section;
	uint64_t seed = 2, steps = 0;

	cfi_section__init_eh_frame(&section, cursor__over(damaged, size), library.address,
				   library.header, library.header_address);
	for (int i = 0; i < 50000; i++) {
		struct unwind_state frame = make_state();
		struct unwind_rule rule;

		if (i % 8 == 0)
			damaged[64 + random_below(&seed, size - 64)] = random_next(&seed);
		if (cfi_program__rule_at(&section, frame.arch, random_address(&library, &seed),
					 &rule))
			steps += unwind_state__follow_rule(&frame, &rule);
	}
	assert_in_range(steps, 1, 49999);
	elf_file__delete(library.file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(follows_a_prologue_and_an_epilogue),
		cmocka_unit_test(recoveries_see_the_registers_of_the_callee),
		cmocka_unit_test(tells_a_short_copy_from_nonsense),
		cmocka_unit_test(evaluates_expressions),
		cmocka_unit_test(agrees_with_libdw_on_the_c_library),
		cmocka_unit_test(survives_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
