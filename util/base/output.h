/*
 * A byte buffer that either drains into a descriptor or grows in memory, with formatting that is
 * fast enough to run per sample. The first failed write is kept for output__flush() to report.
 * A width pads with spaces on the left, or on the right if negative, as in printf.
 */
#pragma once

#include "util/base/error.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct output {
	char *data;
	size_t length;
	size_t capacity;
	int fd; /* -1 keeps everything in memory */
	int write_error; /* errno of the first failed write */
	const char *name; /* for messages: "standard output", or a path */
	bool color; /* whether output__color() writes anything */
};

#define OUTPUT_MEMORY ((struct output){ .fd = -1 })
/* Declares a memory buffer that lasts to the end of its scope. */
#define SCRATCH(name) CLEANUP(output__deinit) struct output name = OUTPUT_MEMORY

/* The descriptor stays the caller's. Nothing is flushed by output__deinit(). */
void output__init(struct output *out, int fd, const char *name);
void output__deinit(struct output *out);

MUST_CHECK struct error *output__flush(struct output *out);
/* Moves all that a memory buffer holds to 'out'; without a copy, if it is much. */
void output__take(struct output *out, struct output *memory);
/* What a memory buffer holds, NUL-terminated; valid until the next write. */
const char *output__string(struct output *out);

void output__make_room(struct output *out, size_t size);

/* Room for 'size' bytes: fill some, then add that number to out->length. */
static inline char *output__reserve(struct output *out, size_t size)
{
	if (UNLIKELY(size >= out->capacity - out->length))
		output__make_room(out, size);
	return out->data + out->length;
}

static inline void output__bytes(struct output *out, const void *bytes, size_t size)
{
	if (size) {
		memcpy(output__reserve(out, size), bytes, size);
		out->length += size;
	}
}

static inline void output__text(struct output *out, const char *text)
{
	output__bytes(out, text, strlen(text));
}

static inline void output__char(struct output *out, char c)
{
	*output__reserve(out, 1) = c;
	out->length++;
}

/* Writes nothing for a count below 1. */
static inline void output__repeat(struct output *out, char c, int64_t count)
{
	if (count > 0) {
		memset(output__reserve(out, count), c, count);
		out->length += count;
	}
}

PRINTF_LIKE(2) void output__printf(struct output *out, const char *format, ...);
void output__padded(struct output *out, const char *text, size_t length, int width);
void output__unsigned(struct output *out, uint64_t value, int width);
void output__signed(struct output *out, int64_t value, int width);
/* At least 'digits' digits, with leading zeroes. */
void output__zero_padded(struct output *out, uint64_t value, int digits);
/* Lower case, without "0x". */
void output__hex(struct output *out, uint64_t value, int width);
/* Nanoseconds as seconds: the whole part in 'width' columns, then 1 to 9 decimals, truncated. */
void output__seconds(struct output *out, uint64_t nanoseconds, int width, int decimals);

/* Rounded down to the largest of B, K, M and G that fits: "4K". */
void print_byte_size(uint64_t bytes, struct output *out);

/* How many leading bytes are printable ASCII, or UTF-8 that holds no control character. */
size_t printable_span(const char *text, size_t length);
/* Untrusted text for a terminal: whatever is not printable becomes \n, \t, \r or \xNN. */
void output__escaped(struct output *out, const char *text);
void output__escaped_bytes(struct output *out, const char *text, size_t length);
/* A JSON string with its quotes, safe inside an HTML script; invalid UTF-8 becomes U+FFFD. */
void output__json_string(struct output *out, const char *text, size_t length);

#define CLEAR_SCREEN "\033[H\033[2J"
#define COLOR_RESET "\033[m"
#define COLOR_BOLD "\033[1m"
#define COLOR_RED "\033[31m"
#define COLOR_GREEN "\033[32m"
#define COLOR_YELLOW "\033[33m"
#define COLOR_BLUE "\033[34m"
#define COLOR_MAGENTA "\033[35m"
#define COLOR_ON_RED "\033[41m"

static inline void output__color(struct output *out, const char *color)
{
	if (out->color)
		output__text(out, color);
}
