/*
 * Live checks of what profiling needs. They observe only this process: an event on a CPU or a
 * cgroup is opened but never enabled.
 */
#pragma once

#include "util/base/error.h"

#include <stdbool.h>

/* The code of an error which says that a check ran and got a wrong result. It is no errno. */
enum { WRONG_RESULT = -1 };

struct self_check {
	const char *name;
	const char *ability;
	/* An error says what stands in the way, and its hint gives the fix. */
	struct error *(*run)(void);
	bool essential; /* nothing can be profiled without it */
};

/* The table ends with a zeroed row. */
extern const struct self_check self_checks[];
