/*
 * chameleon MODE UID MILLISECONDS: starts as root, and spins that long in each of before_change(),
 * as_user() and after_change(). For the second, MODE says what becomes UID:
 *
 *	real		the real uid of the process
 *	effective	only its effective uid
 *	thread		the real uid of a second thread, while the first spins in other_thread()
 *
 * With the mode "flood" it changes its uid 50,000 times, the last time to UID, prints "ready" and
 * spins in as_user(). With the mode "hidden" it only makes itself not dumpable, prints "ready" and
 * sleeps.
 */
#include "tests/workloads/spin.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static uid_t uid;
static uint64_t milliseconds;

#define PHASE(name)                                                                                \
	static PROFILED void name(void)                                                            \
	{                                                                                          \
		spin_for_ms(milliseconds);                                                         \
	}

PHASE(before_change)
PHASE(as_user)
PHASE(after_change)
PHASE(other_thread)

/* The bare system call changes the calling thread alone. */
static void run_as(uid_t real, uid_t effective)
{
	if (syscall(SYS_setresuid, real, effective, 0) < 0)
		err(EXIT_FAILURE, "setresuid");
	as_user();
	syscall(SYS_setresuid, 0, 0, 0);
}

static void *run_thread(void *unused)
{
	run_as(uid, 0);
	return unused;
}

static void flood(void)
{
	for (int i = 0; i < 50000; i++)
		syscall(SYS_setresuid, uid + 1 + i % 2, 0, 0);
	syscall(SYS_setresuid, uid, 0, 0);
	puts("ready");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc == 2 && strcmp(argv[1], "hidden") == 0) {
		prctl(PR_SET_DUMPABLE, 0);
		puts("ready");
		fflush(stdout);
		return pause();
	}
	if (argc != 4)
		errx(EXIT_FAILURE, "usage: chameleon MODE UID MILLISECONDS");
	uid = strtoul(argv[2], NULL, 10);
	milliseconds = strtoull(argv[3], NULL, 10);
	if (strcmp(argv[1], "flood") == 0) {
		flood();
		as_user();
		return 0;
	}
	before_change();
	if (strcmp(argv[1], "thread") == 0) {
		pthread_create(&thread, NULL, run_thread, NULL);
		other_thread();
		pthread_join(thread, NULL);
	} else if (strcmp(argv[1], "real") == 0) {
		run_as(uid, 0);
	} else {
		run_as(0, uid);
	}
	after_change();
	return 0;
}
