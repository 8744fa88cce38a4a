/* What a row can be zoomed into: the threads, objects, users or cgroups behind it. */
#pragma once

#include "util/hist/hists.h"

struct zoom_choice {
	struct hist_zoom zoom;
	const struct name *label; /* "gcc (1234)" */
	uint64_t period; /* its part of the row */
};

DEFINE_VECTOR(zoom_choices, struct zoom_choice);

/* The heaviest first. The tally counts by the attribute, unless that is one of the frame's. */
void zoom_choices__find(struct zoom_choices *choices, const struct hist_row *row,
			const struct attribute *attribute);

/* What a title calls a zoom: "Thread", "DSO", "UID" or "Cgroup". */
const char *zoom__kind(const struct attribute *attribute);
