/* The calls, waits and sampled stacks of each thread as Trace Event JSON, on a track for each. */
#pragma once

#include "util/resolve/filter.h"
#include "util/session/session.h"

MUST_CHECK struct error *trace_threads__write(struct session *session, struct filter *filter,
					      struct output *out);
