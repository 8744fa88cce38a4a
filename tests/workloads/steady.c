/* steady CPUS [WORD...]: keeps that share of one CPU busy, in uneven bursts, until it is killed. */
#include "tests/workloads/spin.h"

#include <stdlib.h>
#include <unistd.h>

static double wall_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
	enum { LONGEST_ARREARS_MS = 50 };
	const double share = argc > 1 ? strtod(argv[1], NULL) : 0.5;
	double owed = 0, before = wall_ms();

	for (unsigned int turn = 0;; turn++) {
		const uint64_t used = cpu_time_ms();

		if (owed > 0)
			spin_for_ms(5 + turn % 7);
		else
			usleep(3000 + turn % 11 * 700);

		const double now = wall_ms();

		owed += (now - before) * share - (double)(cpu_time_ms() - used);
		owed = owed < LONGEST_ARREARS_MS ? owed : LONGEST_ARREARS_MS;
		before = now;
	}
}
