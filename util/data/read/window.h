/* Bytes that are being cut into records. They lie in a batch; a zeroed window is empty. */
#pragma once

#include "util/data/read/input.h"
#include "util/data/read/ordering.h"

struct window {
	struct batch *batch;
	size_t scanned, filled;
};

static inline size_t window__unscanned(const struct window *window)
{
	return window->filled - window->scanned;
}

static inline const uint8_t *window__next_bytes(const struct window *window)
{
	return window->batch->bytes + window->scanned;
}

/* Whether all of the next record is there, by the size that it claims. */
static inline bool window__has_record(const struct window *window)
{
	const size_t left = window__unscanned(window);

	return left >= sizeof(struct perf_event_header) &&
	       load_u16(window__next_bytes(window) + offsetof(struct perf_event_header, size)) <=
		       left;
}

/* For a window without a whole record: makes sure that the longest one can be filled in. */
void window__make_room(struct window *window, struct ordering *ordering);

/* Adds bytes of the input to such a window. See input__read(). */
MUST_CHECK struct error *window__fill(struct window *window, struct ordering *ordering,
				      struct input *input, ssize_t *got);
/* The same without copying, where a whole batch can be mapped. Otherwise false. */
bool window__map(struct window *window, struct ordering *ordering, struct input *input);
