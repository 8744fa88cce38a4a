/* What "sched record" records. */
#pragma once

#include "util/event/evlist.h"

/* Appends the scheduler's tracepoints, as one -e would. */
MUST_CHECK struct error *sched_preset__add_events(struct evlist *evlist);
