/* One event of a profile as pprof's profile.proto, compressed with gzip. */
#pragma once

#include "ui/export/profile.h"

/* The usual labels. Count the profile by them. */
enum {
	PPROF_ATTRIBUTES = 1 << ATTRIBUTE_COMM | 1 << ATTRIBUTE_PID | 1 << ATTRIBUTE_USER |
			   1 << ATTRIBUTE_CGROUP | 1 << ATTRIBUTE_CONTAINER | 1 << ATTRIBUTE_STATE |
			   1 << ATTRIBUTE_WAKER,
};

/* 'labels' has a bit for each attribute. */
void pprof__write(const struct profile *profile, const struct recorded_event *event,
		  uint32_t labels, struct output *out);
