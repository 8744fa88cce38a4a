/* The formats of this machine's tracepoints, gathered from tracefs for a recording. */
#pragma once

#include "util/base/output.h"
#include "util/base/vector.h"

/* Appends the tracing-data section for these ids (an event's attr.config), which may repeat. */
MUST_CHECK struct error *host_tracepoints__encode(const struct u64_vector *ids,
						  struct output *section);
