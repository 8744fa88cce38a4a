#include "util/base/output.h"

#include "util/base/alloc.h"

#include <endian.h>
#include <errno.h>

/* In a row, and so with nothing written in between: see interrupt__end_stalls(). */
enum { MAX_INTERRUPTIONS = 5 };
enum { FILE_BUFFER_SIZE = 128 * 1024, MEMORY_BUFFER_SIZE = 128, MAX_DECIMAL_DIGITS = 20 };

static const uint64_t powers_of_ten[MAX_DECIMAL_DIGITS] = {
	1ULL,
	10ULL,
	100ULL,
	1000ULL,
	10000ULL,
	100000ULL,
	1000000ULL,
	10000000ULL,
	100000000ULL,
	1000000000ULL,
	10000000000ULL,
	100000000000ULL,
	1000000000000ULL,
	10000000000000ULL,
	100000000000000ULL,
	1000000000000000ULL,
	10000000000000000ULL,
	100000000000000000ULL,
	1000000000000000000ULL,
	10000000000000000000ULL,
};

void output__init(struct output *out, int fd, const char *name)
{
	*out = (struct output){ .fd = fd, .name = name };
}

void output__deinit(struct output *out)
{
	free(out->data);
	out->data = NULL;
	out->length = out->capacity = 0;
}

static void drain(struct output *out)
{
	for (size_t done = 0, interruptions = 0; done < out->length && !out->write_error;) {
		const ssize_t written = write(out->fd, out->data + done, out->length - done);

		if (written >= 0) {
			done += written;
			interruptions = 0;
		} else if (errno != EINTR || ++interruptions == MAX_INTERRUPTIONS) {
			out->write_error = errno;
		}
	}
	out->length = 0;
}

struct error *output__flush(struct output *out)
{
	if (out->fd >= 0)
		drain(out);
	if (out->write_error == EINTR)
		return error__new("gave up writing to %s, which nobody reads", out->name);
	if (out->write_error)
		return error__errno(out->write_error, "cannot write to %s", out->name);
	return NULL;
}

void output__make_room(struct output *out, size_t size)
{
	if (out->fd >= 0)
		drain(out);
	if (size < out->capacity - out->length)
		return;

	const size_t least = out->fd >= 0 ? FILE_BUFFER_SIZE : MEMORY_BUFFER_SIZE;

	out->capacity = MAX(least, (out->length + size) * 2);
	out->data = xreallocarray(out->data, out->capacity, 1);
}

const char *output__string(struct output *out)
{
	*output__reserve(out, 1) = '\0';
	return out->data;
}

void output__printf(struct output *out, const char *format, ...)
{
	for (size_t needed = 64;;) {
		char *to = output__reserve(out, needed);
		const size_t room = out->capacity - out->length;
		va_list args;

		va_start(args, format);
		const int length = vsnprintf(to, room, format, args);
		va_end(args);
		if (length < 0)
			out_of_memory();
		needed = length;
		if (needed < room) {
			out->length += needed;
			return;
		}
	}
}

/* Digits are stored eight at a time, so a number may write this far beyond its end. */
enum { SLACK = 32 };

/* Writes the padding before a field, and returns where its 'length' bytes of content go. */
static inline char *begin_field(struct output *out, size_t length, int width)
{
	const size_t padding = width > (int64_t)length ? width - length : 0;
	char *field = output__reserve(out, padding + length + SLACK);

	/* A fill of constant size is two stores rather than a call. */
	if (LIKELY(padding <= SLACK))
		memset(field, ' ', SLACK);
	else
		memset(field, ' ', padding);
	out->length += padding + length;
	return field + padding;
}

static inline void end_field(struct output *out, size_t length, int width)
{
	if (UNLIKELY(width < 0))
		output__repeat(out, ' ', -(int64_t)width - (int64_t)length);
}

void output__padded(struct output *out, const char *text, size_t length, int width)
{
	memcpy(begin_field(out, length, width), text, length);
	end_field(out, length, width);
}

static inline int decimal_digits(uint64_t value)
{
	/* 1233 / 4096 is log10(2) closely enough to be at most one short. */
	const int estimate = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return estimate + ((value | 1) >= powers_of_ten[estimate]);
}

/* Stores the last 'count' of eight characters, the first of which is the word's lowest byte. */
static inline void store_characters(char *to, uint64_t characters, int count)
{
	characters = htole64(characters >> (8 - count) * 8);
	memcpy(to, &characters, sizeof(characters));
}

/* A value below 10^8 as eight digits: split into halves, pairs and digits side by side. */
static inline uint64_t eight_decimal_digits(uint64_t value)
{
	const uint64_t halves = value / 10000 | value % 10000 << 32;
	const uint64_t hundreds = (halves * 10486 >> 20) & 0x0000007f0000007fULL;
	const uint64_t pairs = hundreds | (halves - hundreds * 100) << 16;
	const uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000fULL;

	return (tens | (pairs - tens * 10) << 8) + 0x3030303030303030ULL;
}

static void write_digits(char *to, uint64_t value, int digits)
{
	if (digits > 8) {
		write_digits(to, value / 100000000, digits - 8);
		to += digits - 8;
		value %= 100000000;
		digits = 8;
	}
	store_characters(to, eight_decimal_digits(value), digits);
}

void output__unsigned(struct output *out, uint64_t value, int width)
{
	const int digits = decimal_digits(value);

	write_digits(begin_field(out, digits, width), value, digits);
	end_field(out, digits, width);
}

void output__signed(struct output *out, int64_t value, int width)
{
	const uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
	const int digits = decimal_digits(magnitude);
	const int length = digits + (value < 0);
	char *to = begin_field(out, length, width);

	to[0] = '-';
	write_digits(to + length - digits, magnitude, digits);
	end_field(out, length, width);
}

void output__zero_padded(struct output *out, uint64_t value, int digits)
{
	digits = MAX(digits, decimal_digits(value));
	write_digits(begin_field(out, digits, 0), value, digits);
}

static inline uint64_t eight_hex_digits(uint32_t value)
{
	uint64_t nibbles = value;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffffULL;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ffULL;
	nibbles = __builtin_bswap64((nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0fULL);

	const uint64_t letters = (nibbles + 0x0606060606060606ULL) >> 4 & 0x0101010101010101ULL;

	return nibbles + 0x3030303030303030ULL + letters * ('a' - '0' - 10);
}

void output__hex(struct output *out, uint64_t value, int width)
{
	const int digits = (64 - __builtin_clzll(value | 1) + 3) / 4;
	char *to = begin_field(out, digits, width);

	value <<= 64 - digits * 4;
	store_characters(to, eight_hex_digits(value >> 32), 8);
	if (digits > 8)
		store_characters(to + 8, eight_hex_digits((uint32_t)value), 8);
	end_field(out, digits, width);
}

void output__seconds(struct output *out, uint64_t nanoseconds, int width, int decimals)
{
	const uint64_t fraction = nanoseconds % NSEC_PER_SEC;

	output__unsigned(out, nanoseconds / NSEC_PER_SEC, width);

	char *to = begin_field(out, 1 + decimals, 0);

	to[0] = '.';
	store_characters(to + 1, eight_decimal_digits(fraction / 10), 8);
	to[9] = (char)('0' + fraction % 10);
}
