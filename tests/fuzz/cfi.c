/* Takes its input for call frame information and for a stack, and unwinds the one by the other. */
#include "tests/fuzz/target.h"
#include "util/unwind/cfi_program.h"
#include "util/unwind/unwind_state.h"

enum { SECTION_ADDRESS = 0x10000, STACK_ADDRESS = 0x7000000, FRAMES = 16, ADDRESSES = 32 };

static void unwind_at(const struct cfi_section *section, const struct unwind_arch *arch,
		      uint64_t address)
{
	struct unwind_state state = { .arch = arch,
				      .stack = section->bytes.at,
				      .stack_start = STACK_ADDRESS,
				      .stack_size = cursor__left(&section->bytes),
				      .known = (1ULL << arch->register_count) - 1,
				      .interrupted = true };
	struct unwind_rule rule;

	if (!cfi_program__rule_at(section, arch, address, &rule))
		return;
	for (size_t i = 0; i < UNWIND_REGISTER_COUNT; i++)
		state.values[i] = STACK_ADDRESS + 8 * i;
	for (int i = 0; i < FRAMES; i++) {
		if (!unwind_state__follow_rule(&state, &rule) &&
		    !unwind_state__follow_frame_pointer(&state))
			break;
	}
}

/* The input is a byte of choices, the size of an .eh_frame_hdr, that header, and the section. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor__over(data, size);
	const uint8_t choices = cursor__u8(&input);
	const struct cursor header = cursor__slice(&input, cursor__u8(&input));
	const struct unwind_arch *arch = unwind_arch__find(choices & 1 ? "aarch64" : "x86_64");
	CLEANUP(cfi_section__deinit) struct cfi_section section;

	if (choices & 2)
		cfi_section__init_debug_frame(&section, input);
	else
		cfi_section__init_eh_frame(&section, input, SECTION_ADDRESS, header,
					   SECTION_ADDRESS);
	for (uint64_t i = 0; i < ADDRESSES; i++)
		unwind_at(&section, arch, SECTION_ADDRESS + i * (choices >> 2));
	return 0;
}
