/* One event of a profile as pprof's profile.proto, compressed with gzip. */
#pragma once

#include "ui/export/profile.h"

/* Count the profile by these: they become its samples' labels. */
enum {
	PPROF_ATTRIBUTES = 1 << ATTRIBUTE_COMM | 1 << ATTRIBUTE_PID | 1 << ATTRIBUTE_USER |
			   1 << ATTRIBUTE_CGROUP | 1 << ATTRIBUTE_CONTAINER,
};

/* Those that label its samples. */
static inline uint32_t pprof__attributes(const struct session *session)
{
	return PPROF_ATTRIBUTES | (session->series ? 1 << ATTRIBUTE_HOST : 0);
}

void pprof__write(const struct profile *profile, const struct recorded_event *event,
		  struct output *out);
