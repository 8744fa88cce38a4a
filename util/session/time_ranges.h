/* The argument of --time. A zeroed set of ranges holds every time. */
#pragma once

#include "util/data/recording.h"

struct time_range {
	uint64_t first, last; /* both included */
};

DEFINE_VECTOR(time_ranges, struct time_range);

/*
 * "start,stop" in seconds, where either may be left out and several ranges stand apart by spaces;
 * or shares of the recording's time, "10%/2" and "0%-10%", apart by commas.
 */
MUST_CHECK struct error *time_ranges__parse(struct time_ranges *ranges, const char *text,
					    const struct recording *recording);

static inline bool time_ranges__hold(const struct time_ranges *ranges, uint64_t time)
{
	vector__for_each (range, ranges) {
		if (time >= range->first && time <= range->last)
			return true;
	}
	return !ranges->count;
}
