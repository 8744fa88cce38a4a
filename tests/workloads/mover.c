/* mover FIRST SECOND: spins so many milliseconds in on_cpu_0(), then in on_cpu_1(), then sleeps. */
#include "tests/workloads/spin.h"

#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { SLEEP_MICROSECONDS = 20000 };

static void move_to(int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	if (sched_setaffinity(0, sizeof(only), &only) < 0)
		err(EXIT_FAILURE, "CPU %d", cpu);
}

static PROFILED void on_cpu_0(uint64_t milliseconds)
{
	spin_for_ms(milliseconds);
}

static PROFILED void on_cpu_1(uint64_t milliseconds)
{
	spin_for_ms(milliseconds);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(EXIT_FAILURE, "usage: mover FIRST SECOND");
	move_to(0);
	on_cpu_0(strtoull(argv[1], NULL, 10));
	move_to(1);
	on_cpu_1(strtoull(argv[2], NULL, 10));
	return usleep(SLEEP_MICROSECONDS);
}
