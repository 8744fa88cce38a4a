/* Lets a command that runs until it is told to stop end in good order on a signal. */
#pragma once

#include "util/base/error.h"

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

/*
 * Instead of the above: catches SIGINT and SIGTERM even if they are ignored or blocked, and gives
 * the caller a descriptor from which to read a siginfo_t for each. Call it only once.
 */
MUST_CHECK struct error *interrupt__relay(int *fd);

/*
 * For the handler of a stop signal; those above call it. From now on a system call that sleeps is
 * interrupted each second, and so an output that nobody reads fails rather than hold us for ever.
 */
void interrupt__end_stalls(void);

/* poll() until a time of clock__now(), or any signal, even one that is otherwise blocked. */
void interrupt__wait(struct pollfd *descriptors, nfds_t count, uint64_t deadline);
