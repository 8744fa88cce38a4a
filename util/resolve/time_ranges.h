/* The argument of --time. A zeroed set of ranges holds every time. */
#pragma once

#include "util/base/log.h"
#include "util/data/recording.h"

struct time_span {
	uint64_t first, last; /* both included */
};

DEFINE_VECTOR(time_spans, struct time_span);

struct time_range {
	uint64_t first, last; /* on the samples' clock, both included */
	bool was_hit;
	bool is_wall; /* then those follow from these: see time_ranges__follow() */
	struct time_span wall;
};

DEFINE_VECTOR(time_ranges, struct time_range);

/* What shares of the time, and times without a date, are taken of. */
struct time_base {
	struct time_span samples; /* zero if it is not known, or differs among the recordings */
	struct time_spans recorded; /* by the wall clock; empty if there is none */
	bool is_series;
	uint64_t now;
};

/*
 * "start,stop", where either may be left out and several ranges stand apart by spaces, in seconds
 * or as in moment.h; or shares of the recorded time, "10%/2" and "0%-10%", apart by commas.
 */
MUST_CHECK struct error *time_ranges__parse(struct time_ranges *ranges, const char *text,
					    const struct time_base *base);
/* The samples that follow go by this clock. */
void time_ranges__follow(struct time_ranges *ranges, const struct wall_clock *clock);

/* Whether any range may hold samples of a recording. 'samples' is zero if it is not known. */
bool time_ranges__touch(const struct time_ranges *ranges, struct time_span samples,
			struct time_span wall);
/* From the first start to the last end. */
struct time_span time_ranges__hull(const struct time_ranges *ranges);
struct time_span time_spans__hull(const struct time_spans *spans);

/* The first part of a span that lies in one range. False if none does. */
bool time_ranges__clip(const struct time_ranges *ranges, struct time_span *span);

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
bool time_ranges__warn_unmatched(const struct time_ranges *ranges, struct time_span samples,
				 const struct time_base *base, const struct log *log);
