/*
 * crowd THREADS [MILLISECONDS]: starts threads that sleep, and prints "ready". On SIGUSR1 the last
 * of them starts one more, which spins in late_thread() for that long; then the process exits.
 */
#include "tests/workloads/spin.h"

#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STACK_SIZE = 256 * 1024 };

static uint64_t milliseconds = 100;
static sigset_t go;

static void start(void *(*function)(void *))
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	if (pthread_create(&thread, &attributes, function, NULL))
		errx(EXIT_FAILURE, "cannot start a thread");
}

static PROFILED void *late_thread(void *unused)
{
	(void)unused;
	spin_for_ms(milliseconds);
	exit(EXIT_SUCCESS);
}

static void *sleep_for_ever(void *unused)
{
	while (pause() < 0)
		continue;
	return unused;
}

static void *wait_for_signal(void *unused)
{
	sigwaitinfo(&go, NULL);
	start(late_thread);
	return sleep_for_ever(unused);
}

int main(int argc, char **argv)
{
	long threads = argc > 1 ? strtol(argv[1], NULL, 10) : 1;

	if (argc > 2)
		milliseconds = strtoull(argv[2], NULL, 10);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	while (--threads > 0)
		start(sleep_for_ever);
	start(wait_for_signal);
	puts("ready");
	fflush(stdout);
	sleep_for_ever(NULL);
}
