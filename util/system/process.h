/* What can be learned of the process that has a pid now. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* When it started, in clock ticks since boot; 0 if there is no such process. */
uint64_t process__start_ticks(pid_t pid);
/* The same time in nanoseconds since 1970. */
uint64_t start_ticks__to_wall(uint64_t ticks);

/* The code ends at 0 during an exec, and the stack is at 0 if it is hidden. False if it is gone. */
bool process__read_layout(pid_t pid, uint64_t *code_end, uint64_t *stack_start);

/* Its letter, as in ps, if a thread waits for something other than a CPU; otherwise 0. */
char thread__blocked_state(pid_t tid);

struct thread_call {
	int number; /* negative if it is in none */
	uint64_t arguments[6];
	uint64_t sp, ip;
};

/* Where one that is blocked entered the kernel. False if it is not, or we may not trace it. */
bool thread__read_call(pid_t tid, struct thread_call *call);
/* The id by which it knows itself, in its own pid namespace. If it is gone, 'tid'. */
pid_t thread__innermost_id(pid_t tid);

/* Whether no task has the id, not even a zombie. This is cheap. */
bool task__is_gone(pid_t tid);
/* Whether all its threads have exited, though its parent may not have waited for it yet. */
bool process__has_ended(pid_t pid);

/* Its words joined by spaces, to be freed; a very long one loses its middle. NULL if it has none.
 */
char *process__command_line(pid_t pid);
