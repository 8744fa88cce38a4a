/* From a system call and its arguments to the state of the thread that is blocked in it. */
#pragma once

#include "util/capture/bpf/wait_records.h"
#include "util/data/wait.h"

enum call_argument call__first_argument(int call);

struct wait_meaning {
	enum wait_state state;
	bool is_for_work;
	bool is_futex; /* the first argument is the address of a lock */
	/* What would be the thread that holds it, or that is being joined; or 0. */
	int32_t owner, joined;
};

struct wait_meaning wait_cause__meaning(const struct wait_cause *cause);

/* Reads the two words of a futex that a thread of a process is still blocked on. */
void wait_cause__read_futex(struct wait_cause *cause, int32_t tid);
