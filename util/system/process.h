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

/* Whether a thread waits for something other than a CPU. */
bool thread__is_blocked(pid_t tid);
/* Where one that is blocked entered the kernel. False if it is not, or we may not trace it. */
bool thread__read_position(pid_t tid, uint64_t *sp, uint64_t *ip);

/* Whether no task has the id, not even a zombie. This is cheap. */
bool task__is_gone(pid_t tid);
/* Whether all its threads have exited, though its parent may not have waited for it yet. */
bool process__has_ended(pid_t pid);

/* Its words joined by spaces, to be freed; a very long one loses its middle. NULL if it has none.
 */
char *process__command_line(pid_t pid);
