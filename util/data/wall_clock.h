/* The time of day of a recording's samples. A zeroed clock knows none. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/output.h"
#include "util/base/vector.h"
#include "util/data/format.h"

struct wall_clock {
	uint8_t boot_id[BOOT_ID_SIZE]; /* zero if it is not known */
	VECTOR(struct clock_point) points;
};

void wall_clock__deinit(struct wall_clock *clock);

/* Both add the points that are later than its own, from a feature section. */
void wall_clock__decode(struct wall_clock *clock, struct cursor *section);
void wall_clock__decode_upstreams(struct wall_clock *clock, struct cursor section);
/* With the points from one up to another. */
void wall_clock__encode(const struct wall_clock *clock, size_t first, size_t end,
			struct output *section);

/* The second needs a point, and gives the first sample time that is not earlier. */
uint64_t wall_clock__of(const struct wall_clock *clock, uint64_t sample_time);
uint64_t wall_clock__sample_time(const struct wall_clock *clock, uint64_t wall_time);

/* In the reader's time zone, as in "2027-01-01 03:05:00"; with 'decimals', also ".123456". */
void output__time_of_day(struct output *out, uint64_t wall_time, int decimals);
