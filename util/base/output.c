#include "util/base/output.h"

#include "util/base/alloc.h"
#include "util/base/digits.h"

#include <errno.h>
#include <inttypes.h>

/* In a row, and so with nothing written in between: see interrupt__end_stalls(). */
enum { MAX_INTERRUPTIONS = 5 };
enum { FILE_BUFFER_SIZE = 128 * 1024, MEMORY_BUFFER_SIZE = 128 };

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

static void write_all(struct output *out, const char *bytes, size_t size)
{
	for (size_t done = 0, interruptions = 0; done < size && !out->write_error;) {
		const ssize_t written = write(out->fd, bytes + done, size - done);

		if (written >= 0) {
			done += written;
			interruptions = 0;
		} else if (errno != EINTR || ++interruptions == MAX_INTERRUPTIONS) {
			out->write_error = errno;
		}
	}
}

static void drain(struct output *out)
{
	write_all(out, out->data, out->length);
	out->length = 0;
}

void output__take(struct output *out, struct output *memory)
{
	if (out->fd >= 0 && memory->length >= FILE_BUFFER_SIZE / 4) {
		drain(out);
		write_all(out, memory->data, memory->length);
	} else {
		output__bytes(out, memory->data, memory->length);
	}
	memory->length = 0;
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

/* Writes the padding before a field, and returns where its 'length' bytes of content go. */
static inline char *begin_field(struct output *out, size_t length, int width)
{
	const size_t padding = width > (int64_t)length ? width - length : 0;
	char *field = output__reserve(out, padding + length + DIGITS_ROOM);

	if (LIKELY(padding <= WIDEST_DIGITS))
		memset(field, ' ', WIDEST_DIGITS);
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

void output__unsigned(struct output *out, uint64_t value, int width)
{
	const int digits = decimal_digits(value);

	digits__exactly(begin_field(out, digits, width), value, digits);
	end_field(out, digits, width);
}

void output__signed(struct output *out, int64_t value, int width)
{
	const uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
	const int digits = decimal_digits(magnitude);
	const int length = digits + (value < 0);
	char *to = begin_field(out, length, width);

	to[0] = '-';
	digits__exactly(to + length - digits, magnitude, digits);
	end_field(out, length, width);
}

void output__zero_padded(struct output *out, uint64_t value, int digits)
{
	const int written = MIN(MAX(digits, decimal_digits(value)), 24);

	output__repeat(out, '0', digits - written);
	digits__exactly(begin_field(out, written, 0), value, written);
}

void output__hex(struct output *out, uint64_t value, int width)
{
	const int digits = hex_digits(value);

	digits__hex(begin_field(out, digits, width), value, 0);
	end_field(out, digits, width);
}

void output__seconds(struct output *out, uint64_t nanoseconds, int width, int decimals)
{
	output__unsigned(out, nanoseconds / NSEC_PER_SEC, width);
	digits__fraction(begin_field(out, 1 + decimals, 0), nanoseconds % NSEC_PER_SEC, decimals);
}

void print_byte_size(uint64_t bytes, struct output *out)
{
	const char *unit = "BKMG";

	for (; bytes >= 1024 && unit[1]; unit++)
		bytes /= 1024;
	output__unsigned(out, bytes, 0);
	output__char(out, *unit);
}
