/* How a live profile is refreshed: what the options set, and what the browser's keys change. */
#pragma once

#include "util/base/error.h"

#include <stdbool.h>
#include <stdint.h>

struct live_controls {
	uint64_t delay; /* between refreshes, in nanoseconds */
	bool zeroes; /* each refresh forgets the old samples, rather than letting them decay */
	bool is_frozen; /* a refresh drops the new samples, and leaves the old ones as they are */
	bool wants_zero; /* forget all samples now */
};

/* Seconds, or a time with a unit. */
MUST_CHECK struct error *live_controls__set_delay(struct live_controls *controls, const char *text);
