/*
 * Numbers as text, into room that the caller has reserved: for lines that are written per sample.
 * Each function returns the end of what it wrote, and may scribble on the DIGITS_ROOM bytes from
 * its start. A width pads with spaces on the left, and is at most WIDEST_DIGITS.
 */
#pragma once

#include "util/base/macros.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { WIDEST_DIGITS = 32, DIGITS_ROOM = 48 };

static inline int decimal_digits(uint64_t value)
{
	static const uint64_t powers_of_ten[] = {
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

static inline uint64_t eight_hex_digits(uint32_t value)
{
	uint64_t nibbles = value;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffffULL;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ffULL;
	nibbles = __builtin_bswap64((nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0fULL);

	const uint64_t letters = (nibbles + 0x0606060606060606ULL) >> 4 & 0x0101010101010101ULL;

	return nibbles + 0x3030303030303030ULL + letters * ('a' - '0' - 10);
}

/* A fill of constant size is two stores rather than a call. */
static inline char *pad_digits(char *at, int digits, int width)
{
	memset(at, ' ', WIDEST_DIGITS);
	return at + MAX(width - digits, 0);
}

/* The last 'count' digits, with leading zeroes; 'count' is from 1 to 24. */
static inline char *digits__exactly(char *at, uint64_t value, int count)
{
	const uint64_t eight_zeroes = 100000000;
	char *const end = at + count;

	if (UNLIKELY(count > 16)) {
		store_characters(at, eight_decimal_digits(value / eight_zeroes / eight_zeroes),
				 count - 16);
		count = 16;
	}
	if (count > 8) {
		store_characters(end - count,
				 eight_decimal_digits(value / eight_zeroes % eight_zeroes),
				 count - 8);
		count = 8;
	}
	store_characters(end - count, eight_decimal_digits(value % eight_zeroes), count);
	return end;
}

static inline char *digits__decimal(char *at, uint64_t value, int width)
{
	const int count = decimal_digits(value);

	return digits__exactly(pad_digits(at, count, width), value, count);
}

static inline int hex_digits(uint64_t value)
{
	return (64 - __builtin_clzll(value | 1) + 3) / 4;
}

/* All sixteen digits. */
static inline char *digits__whole_hex(char *at, uint64_t value)
{
	store_characters(at, eight_hex_digits(value >> 32), 8);
	store_characters(at + 8, eight_hex_digits((uint32_t)value), 8);
	return at + 16;
}

/* Lower case, without "0x". */
static inline char *digits__hex(char *at, uint64_t value, int width)
{
	const int count = hex_digits(value);

	if (width)
		at = pad_digits(at, count, width);
	value <<= 64 - count * 4;
	/* Addresses are short or long at random, and padded: a branch would cost more. */
	if (width || count > 8)
		digits__whole_hex(at, value);
	else
		store_characters(at, eight_hex_digits(value >> 32), 8);
	return at + count;
}

/* Less than a second as a point and 1 to 9 decimals, truncated. */
static inline char *digits__fraction(char *at, uint32_t nanoseconds, int decimals)
{
	at[0] = '.';
	store_characters(at + 1, eight_decimal_digits(nanoseconds / 10), 8);
	at[9] = (char)('0' + nanoseconds % 10);
	return at + 1 + decimals;
}
