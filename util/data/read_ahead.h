/* Reads the next batches of a large file on another thread, while the present one is in use. */
#pragma once

#include "util/data/input.h"

/* The bytes start this far into a batch, which leaves room for the start of a record before them.
 */
enum { READ_AHEAD_HEADROOM = UINT16_MAX + 1 };

struct read_ahead;

/* Goes on from where a seekable input stands. NULL if no thread can be started. */
struct read_ahead *read_ahead__new(const struct input *input, struct ordering *ordering);
void read_ahead__delete(struct read_ahead *ahead);

/* Hands over the next batch, also on failure, and its number of bytes: 0 at the end. */
MUST_CHECK struct error *read_ahead__next(struct read_ahead *ahead, struct batch **batch,
					  ssize_t *got);
