/* The time, in nanoseconds. */
#pragma once

#include "util/base/macros.h"

#include <stdint.h>
#include <time.h>

static inline uint64_t clock__read(clockid_t clock)
{
	struct timespec now = {};

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline uint64_t clock__now(void)
{
	return clock__read(CLOCK_MONOTONIC);
}
