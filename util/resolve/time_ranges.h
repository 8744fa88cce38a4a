/* The argument of --time. A zeroed set of ranges holds every time. */
#pragma once

#include "util/base/log.h"
#include "util/data/recording.h"

struct time_range {
	uint64_t first, last; /* both included */
	bool was_hit;
};

DEFINE_VECTOR(time_ranges, struct time_range);

/*
 * "start,stop" in seconds, where either may be left out and several ranges stand apart by spaces;
 * or shares of the recording's time, "10%/2" and "0%-10%", apart by commas.
 */
MUST_CHECK struct error *time_ranges__parse(struct time_ranges *ranges, const char *text,
					    const struct recording *recording);

/* Also notes which ranges are hit. */
static inline bool time_ranges__admit(struct time_ranges *ranges, uint64_t time)
{
	bool is_held = !ranges->count;

	vector__for_each (range, ranges) {
		if (time >= range->first && time <= range->last)
			is_held = range->was_hit = true;
	}
	return is_held;
}

/* Warns of each range that was not hit, with the times that there are. True if none was hit. */
bool time_ranges__warn_unmatched(const struct time_ranges *ranges, uint64_t first, uint64_t last,
				 const struct log *log);
