/* Lets a command that runs until it is told to stop end in good order on a signal. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_DEADLINE UINT64_MAX

/*
 * Catches SIGINT, SIGTERM and SIGHUP from now on, unless they are ignored. With 'only_once', the
 * same signal again ends the program at once.
 */
void interrupt__catch(bool only_once);
bool interrupt__is_pending(void);
/* As a shell would give it; but 0 for SIGINT, which is the usual way to stop. */
int interrupt__exit_status(void);

/* poll() until a time of clock__now(), or any signal, even one that is otherwise blocked. */
void interrupt__wait(struct pollfd *descriptors, nfds_t count, uint64_t deadline);
