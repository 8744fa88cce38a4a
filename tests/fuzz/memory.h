/* Makes the memory of a runtime from a fuzzer's input, in this process, with many sound pointers.
 */
#pragma once

#include "util/runtime/process_memory.h"

#include "util/base/cursor.h"

enum { MEMORY_WORDS = 2048 };

/* Each two bytes give a word: a pointer to another, a repeated byte, a pointer to a name, or a
 * number. */
static inline void fill_memory(uint64_t *words, struct cursor input)
{
	static const char names[][16] = { "nmethod", "Interpreter", "stub", "native nmethod" };

	for (size_t i = 0; i < MEMORY_WORDS; i++) {
		const uint16_t value = cursor__u16(&input);
		const uint64_t forms[] = { value, (uintptr_t)&words[value % MEMORY_WORDS],
					   (uint8_t)value * 0x0101010101010101ULL,
					   (uintptr_t)names[value % ARRAY_SIZE(names)] };

		words[i] = forms[value >> 14];
	}
}
