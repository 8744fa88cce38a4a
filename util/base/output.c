#include "util/base/output.h"

#include "util/base/alloc.h"

#include <errno.h>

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
	for (size_t done = 0; done < out->length && !out->write_error;) {
		const ssize_t written = write(out->fd, out->data + done, out->length - done);

		if (written >= 0)
			done += written;
		else if (errno != EINTR)
			out->write_error = errno;
	}
	out->length = 0;
}

struct error *output__flush(struct output *out)
{
	if (out->fd >= 0)
		drain(out);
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

/* Writes the padding of a field, and returns where its 'length' bytes of content go. */
static inline char *place_field(struct output *out, size_t length, int width)
{
	enum { SHORT_FIELD = 32 };
	const size_t size = MAX(length, (size_t)abs(width));
	char *field = output__reserve(out, size + SHORT_FIELD);

	/* A fill of constant size is two stores rather than a call. */
	if (size <= SHORT_FIELD)
		memset(field, ' ', SHORT_FIELD);
	else
		memset(field, ' ', size);
	out->length += size;
	return width > 0 ? field + size - length : field;
}

void output__padded(struct output *out, const char *text, size_t length, int width)
{
	memcpy(place_field(out, length, width), text, length);
}

static inline int decimal_digits(uint64_t value)
{
	/* 1233 / 4096 is log10(2) closely enough to be at most one short. */
	const int estimate = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return estimate + ((value | 1) >= powers_of_ten[estimate]);
}

static inline void write_digits(char *to, uint64_t value, int digits)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";

	for (; digits >= 2; digits -= 2, value /= 100)
		memcpy(to + digits - 2, pairs + value % 100 * 2, 2);
	if (digits)
		to[0] = (char)('0' + value % 10);
}

void output__unsigned(struct output *out, uint64_t value, int width)
{
	const int digits = decimal_digits(value);

	write_digits(place_field(out, digits, width), value, digits);
}

void output__signed(struct output *out, int64_t value, int width)
{
	if (value >= 0) {
		output__unsigned(out, value, width);
		return;
	}

	const uint64_t magnitude = -(uint64_t)value;
	const int digits = decimal_digits(magnitude);
	char *to = place_field(out, digits + 1, width);

	to[0] = '-';
	write_digits(to + 1, magnitude, digits);
}

void output__zero_padded(struct output *out, uint64_t value, int digits)
{
	digits = MAX(digits, decimal_digits(value));
	write_digits(output__reserve(out, digits), value, digits);
	out->length += digits;
}

void output__hex(struct output *out, uint64_t value, int width)
{
	int digits = (64 - __builtin_clzll(value | 1) + 3) / 4;
	char *to = place_field(out, digits, width);

	for (; digits > 0; value >>= 4)
		to[--digits] = "0123456789abcdef"[value & 0xf];
}

void output__seconds(struct output *out, uint64_t nanoseconds, int width, int decimals)
{
	output__unsigned(out, nanoseconds / NSEC_PER_SEC, width);

	char *to = output__reserve(out, 10);

	to[0] = '.';
	write_digits(to + 1, nanoseconds % NSEC_PER_SEC, 9);
	out->length += 1 + decimals;
}
