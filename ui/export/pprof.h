/* One event of a profile as pprof's profile.proto, compressed with gzip. */
#pragma once

#include "ui/export/profile.h"

/* Count the profile by these: they become its samples' labels. */
enum {
	PPROF_ATTRIBUTES = 1 << ATTRIBUTE_COMM | 1 << ATTRIBUTE_PID | 1 << ATTRIBUTE_USER |
			   1 << ATTRIBUTE_CGROUP | 1 << ATTRIBUTE_CONTAINER,
};

void pprof__write(const struct profile *profile, const struct recorded_event *event,
		  struct output *out);
