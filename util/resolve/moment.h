/* A time of day as people type it: "02:55", "2027-01-01T02:55:10+01:00", "-15m" or "now". */
#pragma once

#include "util/base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one was left out. */
struct moment {
	enum { MOMENT_NONE, MOMENT_EXACT, MOMENT_DATED, MOMENT_DAILY } kind;
	int64_t day; /* since 1970, on its own clock */
	uint64_t time; /* in nanoseconds: since midnight, or for an exact one since 1970 */
	bool has_zone; /* otherwise it is local */
	int32_t zone; /* seconds east of UTC */
};

/* Takes one off the front of a text. 'now' is in nanoseconds since 1970. */
MUST_CHECK struct error *moment__parse(struct moment *moment, const char **text, uint64_t now);

/* The day on which a time falls, by the moment's clock. */
int64_t moment__day_of(const struct moment *moment, uint64_t wall_time);

/* What a moment stands for on its day. The two differ where the clocks were changed. */
struct readings {
	uint64_t earlier, later;
	bool was_skipped; /* the clocks never showed it */
};

struct readings moment__read(const struct moment *moment);
/* Fails unless there is exactly one. */
MUST_CHECK struct error *moment__resolve(const struct moment *moment, uint64_t *wall_time);
