/*
 * Compares the times of records with those of files. The kernel's default clock for records cannot
 * be read, so its offset is learned from how soon records arrive: a record never seems earlier than
 * it was. A zeroed clock has seen none.
 */
#pragma once

#include "util/base/clock.h"

struct record_clock {
	int64_t offset; /* of CLOCK_MONOTONIC from it */
	uint64_t learned_at;
};

/* Takes the time of any record; 0 means none. */
static inline void record_clock__learn(struct record_clock *clock, uint64_t time)
{
	enum { MOST_DRIFT = 1000 }; /* one part in so many */
	const uint64_t now = clock__now();
	const int64_t offset = (int64_t)(now - time);

	if (time && (!clock->learned_at ||
		     offset < clock->offset + (int64_t)((now - clock->learned_at) / MOST_DRIFT)))
		*clock = (struct record_clock){ offset, now };
}

/* In nanoseconds since 1970. */
static inline uint64_t record_clock__to_wall(const struct record_clock *clock, uint64_t time)
{
	return time + clock->offset + (clock__read(CLOCK_REALTIME) - clock__now());
}

/* 0 for a time before the clock began, or while nothing has been learned. */
static inline uint64_t record_clock__from_wall(const struct record_clock *clock, uint64_t wall)
{
	const int64_t time = (int64_t)(wall - record_clock__to_wall(clock, 0));

	return clock->learned_at && time > 0 ? time : 0;
}
