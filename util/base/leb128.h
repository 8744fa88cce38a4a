/* DWARF's integers of varying length. Bits beyond the 64th are dropped. */
#pragma once

#include "util/base/cursor.h"

static inline uint64_t cursor__leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 70; shift += 7) {
		const uint8_t byte = cursor__u8(cursor);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if (is_signed && (byte & 0x40) && shift < 57)
			value |= UINT64_MAX << (shift + 7);
		return value;
	}
	cursor__fail(cursor);
	return 0;
}

static inline uint64_t cursor__uleb128(struct cursor *cursor)
{
	return cursor__leb128(cursor, false);
}

/* In two's complement, so that arithmetic on untrusted values wraps instead of overflowing. */
static inline uint64_t cursor__sleb128(struct cursor *cursor)
{
	return cursor__leb128(cursor, true);
}
