/* Gives the breakpoints that name a symbol their addresses: a process's, or else the kernel's. */
#pragma once

#include "util/event/evlist.h"
#include "util/event/target.h"

/* Before the events are opened. Those of a workload have to wait until its program is loaded. */
MUST_CHECK struct error *breakpoints__place(struct evlist *evlist, const struct target *target);
bool breakpoints__await_exec(const struct evlist *evlist);
/* The events are open, and the workload is stopped in its exec. */
MUST_CHECK struct error *breakpoints__move(const struct evlist *evlist, pid_t pid);
