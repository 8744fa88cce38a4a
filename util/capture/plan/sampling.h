/* Turns the settings of a recording, and each event's own terms, into the attrs of its events. */
#pragma once

#include "util/capture/plan/plan.h"

/* Appends the event of --off-cpu. */
void sampling__add_off_cpu_event(struct evlist *evlist);

/* Sets the attrs of the plan's events, and the plan's call graphs. */
MUST_CHECK struct error *sampling__configure(struct capture_plan *plan);
