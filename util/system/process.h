/* Which of the processes that have had a pid is the one that has it now. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* When it started, in clock ticks since boot; 0 if there is no such process. */
uint64_t process__start_ticks(pid_t pid);
/* The same time in nanoseconds since 1970. */
uint64_t start_ticks__to_wall(uint64_t ticks);
