/* The one hint of a refusal: all that it takes to be allowed, and no more. */
#pragma once

#include "util/base/error.h"
#include "util/system/permissions.h"

/* The highest kernel.perf_event_paranoid that allows each. */
enum paranoid_level { LEVEL_TRACEPOINTS = -1, LEVEL_CPUS, LEVEL_KERNEL, LEVEL_USER_SPACE };

struct need {
	enum paranoid_level level;
	bool samples; /* and so wants the names of the kernel's functions */
	const char *tracefs_command; /* that makes tracefs readable, if it is not */
};

/* The one that does in place of a low enough level. Debian's level 3 knows only CAP_SYS_ADMIN. */
const char *permissions__capability(const struct permissions *permissions);

/* Sets the error's hint. */
MUST_CHECK struct error *permissions__advise(const struct permissions *permissions,
					     struct error *error, struct need need);
