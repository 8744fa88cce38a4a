/* Lines and hexadecimal fields of the large text files that list symbols, read in place. */
#pragma once

#include "util/base/cursor.h"

static inline bool cursor__skip_blanks(struct cursor *cursor)
{
	const uint8_t *start = cursor->at;

	while (cursor->at < cursor->end && (*cursor->at == ' ' || *cursor->at == '\t'))
		cursor->at++;
	return cursor->at > start;
}

/* -1 for any other character. A table, since no processor can predict digit or letter. */
static inline int hex_digit_value(uint8_t c)
{
	static const int8_t successors[256] = {
		['0'] = 1,  2,	3,  4,	5,  6,	7, 8, 9, 10, /* 0 to 9 */
		['A'] = 11, 12, 13, 14, 15, 16, /* A to F */
		['a'] = 11, 12, 13, 14, 15, 16,
	};

	return successors[c] - 1;
}

/* Reads a number, with or without "0x", and the blanks that must follow it. */
static inline bool cursor__hex_field(struct cursor *cursor, uint64_t *value)
{
	if (cursor__left(cursor) > 2 && cursor->at[0] == '0' &&
	    (cursor->at[1] == 'x' || cursor->at[1] == 'X'))
		cursor->at += 2;

	const uint8_t *at = cursor->at;
	uint64_t sum = 0;

	for (int digit; at < cursor->end && sum >> 60 == 0 && (digit = hex_digit_value(*at)) >= 0;
	     at++)
		sum = sum << 4 | digit;
	if (at == cursor->at)
		return false;
	cursor->at = at;
	*value = sum;
	return cursor__skip_blanks(cursor);
}

/* Steps over one line, and returns it without the white space at its ends. */
static inline struct cursor cursor__line(struct cursor *cursor)
{
	const uint8_t *newline = memchr(cursor->at, '\n', cursor__left(cursor));
	struct cursor line = { cursor->at, newline ?: cursor->end, false };

	cursor->at = newline ? newline + 1 : cursor->end;
	cursor__skip_blanks(&line);
	while (line.end > line.at &&
	       (line.end[-1] == '\r' || line.end[-1] == ' ' || line.end[-1] == '\t'))
		line.end--;
	return line;
}
