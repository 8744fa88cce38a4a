/* Encodes the feature sections that follow from a recording itself, and stores them in it. */
#pragma once

#include "util/data/write/writer.h"

/* Stores a section that we have just encoded, and frees the buffer. */
void recording__put_feature(struct recording *recording, enum feature feature,
			    struct output *section);
/* The event descriptions, and the groups and the branch-stack mark if its events have any. */
void recording__describe_events(struct recording *recording);
void recording__describe_compression(struct recording *recording, int level,
				     struct writer_totals totals);
void recording__describe_sample_times(struct recording *recording, uint64_t first, uint64_t last);
/* Does nothing for a clock without points. */
void recording__describe_clock(struct recording *recording, const struct wall_clock *clock);
