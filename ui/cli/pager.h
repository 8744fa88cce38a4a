/* Sends an output through the user's pager, and with it a log that is on the terminal. */
#pragma once

#include "util/base/log.h"
#include "util/base/output.h"

#include <sys/types.h>

/* The pager's pid; 0 if the user wants none or it cannot be started, and nothing has changed. */
pid_t pager__start(struct output *out, struct log *log);
/* Flush the output first. Returns the log to standard error, and waits for the pager to end. */
void pager__stop(pid_t pager, struct output *out, struct log *log);
