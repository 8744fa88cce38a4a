/*
 * The command that is measured. It is forked and held just before exec, so that events can be
 * opened on its pid with enable_on_exec, and then released.
 */
#pragma once

#include "util/event/evlist.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

/* What a workload should inherit from our caller, whatever we have changed since. */
struct inheritance {
	sigset_t blocked;
	sigset_t ignored;
	struct rlimit descriptors;
};

/* Call it before any signal is handled or blocked, and before any event is opened. */
void inheritance__save(struct inheritance *inheritance);

struct workload_options {
	char *const *argv;
	const struct inheritance *inheritance;
	bool stdout_to_stderr; /* because our standard output carries the recording */
};

/* A zeroed workload is none. */
struct workload {
	pid_t pid;
	int change_fd; /* polls as readable when workload__has_exited() is worth asking */
	int channel;
	char *const *argv;
	bool released;
	bool reaped;
	int wait_status; /* once reaped, like the next */
	struct rusage usage;
};

/* Leaves SIGCHLD blocked on this thread, as it must be on all others. */
MUST_CHECK struct error *workload__init(struct workload *workload,
					const struct workload_options *options);
/* A held workload never runs. One that is still running is stopped with workload__stop(). */
void workload__deinit(struct workload *workload);

/* Returns once exec has succeeded. If it failed, the error's exit status is 127 or 126. */
MUST_CHECK struct error *workload__release(struct workload *workload, const struct evlist *evlist);
/* Whether it has exited, without blocking. */
bool workload__has_exited(struct workload *workload);
void workload__wait(struct workload *workload);
/* Sends a signal and waits; SIGKILL follows if that takes more than a few seconds. */
void workload__stop(struct workload *workload, int signal);
/* As a shell gives it: 128 plus the signal for one that was killed. */
int workload__exit_status(const struct workload *workload);
/* Stops it if it still runs, and gives our own exit status. Dying of the signal that stopped us is
 * no failure. */
int workload__conclude(struct workload *workload, bool was_interrupted);
