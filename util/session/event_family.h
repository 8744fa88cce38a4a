/*
 * On a hybrid CPU one name expands to an event for each kind of core: "cycles:P" to
 * "cpu_atom/cycles/P" and "cpu_core/cycles/P". Those form a family, which its first event heads.
 */
#pragma once

#include "util/base/names.h"
#include "util/data/recording.h"

struct event_family {
	const struct recorded_event *head;
	const struct name *name; /* as it was typed; NULL for an event that has no relatives */
};

DEFINE_VECTOR(event_families, struct event_family); /* by event */

void event_families__init(struct event_families *families, const struct recording *recording,
			  struct names *names);

/* Whether a name has the form "PMU/EVENT/", and so asks for one kind of core. */
bool event_name__has_pmu(const char *name);
