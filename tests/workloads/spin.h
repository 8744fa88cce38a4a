/* Burns CPU time in the calling function itself, for workloads with a known profile. */
#pragma once

#include <stdint.h>
#include <time.h>

#define PROFILED __attribute__((noinline, used))

static inline uint64_t cpu_time_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Measured in the thread's own CPU time, so that a busy machine does not change the shares. */
static inline __attribute__((always_inline)) void spin_for_ms(uint64_t milliseconds)
{
	for (const uint64_t end = cpu_time_ms() + milliseconds; cpu_time_ms() < end;) {
		for (volatile int i = 0; i < 50000; i++)
			continue;
	}
}
