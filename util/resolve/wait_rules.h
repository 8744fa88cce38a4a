/*
 * What a stack says of a wait. The kernel's frames give the state where the recorder did not, and
 * a program's tell a lock from a wait for work where the system call does not.
 */
#pragma once

#include "util/data/wait.h"
#include "util/resolve/stack.h"

struct wait_verdict {
	uint8_t state; /* enum wait_state */
	bool is_for_work;
	uint8_t rule; /* see wait_verdict__object() */
};

/* A zeroed cache is empty. */
struct wait_rules {
	VECTOR(uint8_t) by_frame;
};

/* The verdict comes as the recording has it, with STATE_OTHER if that has none. */
void wait_rules__judge(struct wait_rules *known, struct frames *frames, struct stack stack,
		       struct wait_verdict *verdict);

/* What is waited for, if the stack told that; or NULL. */
const char *wait_verdict__object(struct wait_verdict verdict);

/* For a thread that sleeps in a function of the kernel. */
enum wait_state wait_state__of_kernel_function(const char *name);
