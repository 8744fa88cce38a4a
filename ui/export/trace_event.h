/*
 * Writes a scheduler trace as Trace Event JSON, for Perfetto and chrome://tracing: a track for each
 * CPU with the tasks that ran there, and one for each thread with its runs and its waits for a CPU.
 */
#pragma once

#include "util/resolve/filter.h"

/*
 * Reads the session to its end. A run counts if it ends within the filter's time and CPUs. Writes
 * nothing if the recording holds no context switches.
 */
MUST_CHECK struct error *trace_event__write(struct session *session, struct filter *filter,
					    struct output *out);
