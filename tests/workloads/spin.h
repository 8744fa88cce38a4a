/* Burns CPU time in the calling function itself, for workloads with a known profile. */
#pragma once

#include <stdint.h>
#include <time.h>

#define PROFILED __attribute__((noinline, used))

#define LONGEST_STEP_MS 4 /* the time between two samples in a guest */

/*
 * The thread's CPU time, for a loop that asks often. A virtual machine that is held up goes on
 * charging time but takes no samples, so a long step between two calls counts as a short one.
 */
static inline uint64_t cpu_time_ms(void)
{
	static _Thread_local uint64_t charged, counted;
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);

	const uint64_t step =
		(uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000 - charged;

	charged += step;
	counted += step < LONGEST_STEP_MS ? step : LONGEST_STEP_MS;
	return counted;
}

/* Measured in the thread's own CPU time, so that a busy machine does not change the shares. */
static inline __attribute__((always_inline)) void spin_for_ms(uint64_t milliseconds)
{
	for (const uint64_t end = cpu_time_ms() + milliseconds; cpu_time_ms() < end;) {
		for (volatile int i = 0; i < 50000; i++)
			continue;
	}
}
