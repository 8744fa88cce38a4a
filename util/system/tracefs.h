/* The kernel's tracing file system, and the tracepoints that it describes. */
#pragma once

#include "util/base/text.h"

/*
 * The directory, to be freed, wherever it is mounted. Mounts it if it is not and we may; otherwise
 * the error says what stands in the way.
 */
MUST_CHECK struct error *tracefs__find(char **directory);

/* Appends, sorted, "subsystem:name" for the tracepoints that match two shell patterns. */
void tracefs__match(const char *directory, const char *subsystem, const char *name,
		    struct text_list *tracepoints);
/* The value for perf_event_attr.config, of a "subsystem:name". */
MUST_CHECK struct error *tracefs__id(const char *directory, const char *tracepoint, uint64_t *id);

/* What root must run so that our group may read it; to be freed. */
char *tracefs__opening_command(void);
