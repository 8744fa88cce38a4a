/*
 * shapes SHAPE MILLISECONDS [DEPTH]: spends its CPU time on one kind of stack that is hard to
 * unwind. The tests build it with the compiler flags that they are about.
 */
#include "tests/workloads/spin.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* After a call, this keeps it from becoming a jump. */
#define STAY_ON_STACK() __asm__ volatile("" ::: "memory")

static uint64_t milliseconds;

static PROFILED void leaf(void)
{
	spin_for_ms(milliseconds);
}

static PROFILED void recurse(long depth)
{
	volatile char frame[248];

	frame[0] = 0;
	if (depth > 1)
		recurse(depth - 1);
	else
		leaf();
	frame[1] = frame[0];
}

static PROFILED void handler(int number)
{
	(void)number;
	leaf();
	STAY_ON_STACK();
}

static PROFILED void interrupted(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	STAY_ON_STACK();
}

static PROFILED void call_library(void)
{
	for (const uint64_t end = cpu_time_ms() + milliseconds; cpu_time_ms() < end;) {
		for (int i = 0; i < 50000; i++)
			sched_getcpu(), pthread_testcancel();
	}
}

static PROFILED void read_clock(void)
{
	struct timespec now;

	for (const uint64_t end = cpu_time_ms() + milliseconds; cpu_time_ms() < end;) {
		for (int i = 0; i < 20000; i++)
			clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	}
}

static PROFILED void in_child(void)
{
	if (fork() == 0) {
		leaf();
		_exit(0);
	}
	wait(NULL);
	STAY_ON_STACK();
}

static PROFILED void *thread_main(void *argument)
{
	leaf();
	STAY_ON_STACK();
	return argument;
}

static PROFILED void in_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, thread_main, NULL);
	pthread_join(thread, NULL);
}

/* A frame of unknown size and unusual alignment takes DWARF expressions to describe. */
static PROFILED void realigned(void)
{
	volatile char aligned[64] __attribute__((aligned(64)));
	volatile char *more = alloca(milliseconds % 100 + 1);

	aligned[0] = more[0] = 0;
	leaf();
	more[0] = aligned[0];
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} shapes[] = { { "signal", interrupted }, { "plt", call_library },
		       { "vdso", read_clock },	  { "fork", in_child },
		       { "thread", in_thread },	  { "realigned", realigned } };

	if (argc < 3)
		return 2;
	milliseconds = strtoull(argv[2], NULL, 10);
	if (argc > 3)
		recurse(strtol(argv[3], NULL, 10));
	for (size_t i = 0; i < sizeof(shapes) / sizeof(shapes[0]); i++) {
		if (strcmp(argv[1], shapes[i].name) == 0 || strcmp(argv[1], "all") == 0)
			shapes[i].run();
	}
	return 0;
}
