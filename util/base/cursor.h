/*
 * A bounds-checked reader of untrusted bytes, in native byte order and at any alignment.
 * Reading past the end yields zeroes or NULL and sets 'overrun' for good, so a parser reads all of
 * its fields and checks once.
 */
#pragma once

#include "util/base/macros.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool overrun;
};

static inline struct cursor cursor__over(const void *bytes, size_t size)
{
	static const uint8_t nothing[1];
	const uint8_t *start = bytes ? bytes : nothing;

	return (struct cursor){ start, start + (bytes ? size : 0), false };
}

static inline size_t cursor__left(const struct cursor *cursor)
{
	return cursor->end - cursor->at;
}

static inline void cursor__fail(struct cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->overrun = true;
}

/* Steps over 'size' bytes and returns where they start, or NULL. */
static inline const uint8_t *cursor__bytes(struct cursor *cursor, uint64_t size)
{
	if (UNLIKELY(size > cursor__left(cursor))) {
		cursor__fail(cursor);
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

/* The same for 'count' items, where count * size may overflow. */
static inline const uint8_t *cursor__array(struct cursor *cursor, uint64_t count, uint64_t size)
{
	uint64_t total = 0;

	return cursor__bytes(cursor,
			     __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
}

/* Steps over 'size' bytes and returns a cursor over them. */
static inline struct cursor cursor__slice(struct cursor *cursor, uint64_t size)
{
	const uint8_t *start = cursor__bytes(cursor, size);
	struct cursor slice = cursor__over(start, size);

	slice.overrun = !start;
	return slice;
}

/* load_uN() reads bytes that are known to be there; cursor__uN() checks first. */
#define DEFINE_INTEGER_READERS(bits)                                                               \
	static inline uint##bits##_t load_u##bits(const void *bytes)                               \
	{                                                                                          \
		uint##bits##_t value;                                                              \
		memcpy(&value, bytes, sizeof(value));                                              \
		return value;                                                                      \
	}                                                                                          \
	static inline uint##bits##_t cursor__u##bits(struct cursor *cursor)                        \
	{                                                                                          \
		const uint8_t *bytes = cursor__bytes(cursor, (bits) / 8);                          \
		return bytes ? load_u##bits(bytes) : 0;                                            \
	}

DEFINE_INTEGER_READERS(8)
DEFINE_INTEGER_READERS(16)
DEFINE_INTEGER_READERS(32)
DEFINE_INTEGER_READERS(64)

/* A NUL-terminated string in place; "" if the terminator is missing. */
static inline const char *cursor__string(struct cursor *cursor)
{
	const uint8_t *nul = memchr(cursor->at, 0, cursor__left(cursor));

	if (!nul) {
		cursor__fail(cursor);
		return "";
	}
	return (const char *)cursor__bytes(cursor, nul - cursor->at + 1);
}
