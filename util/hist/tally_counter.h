/*
 * The second half of counting: finds the entries of a batch of samples and adds to them. Entries
 * lie all over memory, so this is mostly waiting, and in a long reading it goes on on another
 * thread. Private to the tally.
 */
#pragma once

#include "util/base/relay.h"
#include "util/hist/tally.h"

enum { COUNTER_BATCHES = 6 };

struct tally_counter {
	struct tally *tally;
	struct tally_batch batches[COUNTER_BATCHES];
	uint32_t batches_seen;
	bool has_thread;
	pthread_t thread;
	struct relay relay;
};

/* Until the counter is gone, the tally's entries and paths are its alone. */
void tally_counter__init(struct tally_counter *counter, struct tally *tally);
void tally_counter__deinit(struct tally_counter *counter);

/* Takes the tally's pending batch, and leaves an empty one. */
void tally_counter__take(struct tally_counter *counter);

/* These two count at once, without a counter. The first empties the batch. */
void tally__count_batch(struct tally *tally, struct tally_batch *batch);
void tally__count_entry(struct tally *tally, const struct tally_entry *addition);

void tally_batch__deinit(struct tally_batch *batch);
