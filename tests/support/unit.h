/* What every unit test includes: cmocka, assertions on error values, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "util/base/error.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(call)                                                                            \
	do {                                                                                       \
		OWNED(error) error_ = (call);                                                      \
		if (error_)                                                                        \
			fail_msg("unexpected error: %s", error_->message);                         \
	} while (0)

/* The call must fail with a message that holds 'text'. */
#define assert_fails(call, text)                                                                   \
	do {                                                                                       \
		OWNED(error) error_ = (call);                                                      \
		if (!error_ || !strstr(error_->message, text))                                     \
			fail_msg("expected an error with '%s', got '%s'", text,                    \
				 error_ ? error_->message : "success");                            \
	} while (0)

/* splitmix64 */
static inline uint64_t random_next(uint64_t *seed)
{
	uint64_t value = *seed += 0x9e3779b97f4a7c15ULL;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
	value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
	return value ^ value >> 31;
}

static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	return random_next(seed) % limit;
}
