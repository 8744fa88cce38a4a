/*
 * phases naps|fan MILLISECONDS: "naps" alternates five times between spinning in work() and
 * sleeping, that long each. "fan" spins that long in serial(), and then as long in
 * parallel() on each of two threads.
 */
#include "tests/workloads/spin.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void work(uint64_t milliseconds)
{
	spin_for_ms(milliseconds);
}

static PROFILED void naps(uint64_t milliseconds)
{
	for (int round = 0; round < 5; round++) {
		work(milliseconds);
		usleep(milliseconds * 1000);
	}
}

static PROFILED void serial(uint64_t milliseconds)
{
	spin_for_ms(milliseconds);
}

static PROFILED void *parallel(void *milliseconds)
{
	spin_for_ms(*(const uint64_t *)milliseconds);
	return NULL;
}

int main(int argc, char **argv)
{
	uint64_t milliseconds = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;
	pthread_t other;

	if (!milliseconds)
		return 2;
	if (strcmp(argv[1], "naps") == 0) {
		naps(milliseconds);
		return 0;
	}
	serial(milliseconds);
	if (pthread_create(&other, NULL, parallel, &milliseconds))
		return 1;
	parallel(&milliseconds);
	return pthread_join(other, NULL);
}
