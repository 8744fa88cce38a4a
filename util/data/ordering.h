/*
 * Puts records into time order. They arrive in long sorted runs, one per ring and round, so the
 * runs are merged rather than the records sorted; ties keep their order of arrival. A record
 * without a time comes out at once. A zeroed ordering is empty.
 */
#pragma once

#include "util/data/record.h"

enum { BATCH_CAPACITY = 256 * 1024 };

/* A buffer of records. It is recycled when its owner has released it and all have come out. */
struct batch {
	uint32_t references;
	VECTOR(struct queued_record) queued;
	struct batch *next_spare;
	uint8_t bytes[BATCH_CAPACITY];
};

struct queued_record {
	uint64_t time;
	uint64_t offset;
	const struct recorded_event *event;
	const uint8_t *bytes;
};

/* The queued records of one batch from 'next' up to 'end', in rising time. */
struct run {
	uint64_t time; /* of the next record */
	uint64_t arrival;
	struct batch *batch;
	uint32_t next, end;
};

struct ordering {
	bool keep_order; /* let every record out at once, unsorted */
	VECTOR(struct run) heap;
	struct run open_run; /* still growing, and not yet in the heap */
	struct batch *spare;
	const struct queued_record *upcoming, *upcoming_end; /* the rest of the last record's run */
	struct batch *lent; /* holds the record that came out last */
	uint64_t runs_made;
	uint64_t limit; /* records up to this time may come out */
	uint64_t latest; /* the highest time pushed */
	uint64_t latest_of_last_round;
	uint64_t last_time; /* of the records that came out */
	uint64_t late_records; /* those that came out after a later one */
	size_t batches_in_use;
};

void ordering__deinit(struct ordering *ordering);

struct batch *ordering__new_batch(struct ordering *ordering);
void ordering__release_batch(struct ordering *ordering, struct batch *batch);

/* Queues a record whose bytes lie in 'batch', under record->time. */
void ordering__push(struct ordering *ordering, struct batch *batch, const struct record *record);

/* Every ring was read once more: what was queued before the round that just ended is in order. */
void ordering__end_round(struct ordering *ordering);
/* Lets out the records up to a time; UINT64_MAX lets out all. */
void ordering__release_until(struct ordering *ordering, uint64_t time);
/* Lets out the older half of the queued time span, to bound memory. */
void ordering__release_half(struct ordering *ordering);

/*
 * The next record, valid until the next call. False once all that was let out has come out;
 * records pushed after that wait for the next round or release.
 */
bool ordering__pop(struct ordering *ordering, struct record *record);

/* Right after a pop: the record that follows at a distance in the same run, or NULL. */
static inline const struct queued_record *ordering__peek(const struct ordering *ordering,
							 ptrdiff_t distance)
{
	return ordering->upcoming_end - ordering->upcoming > distance
		       ? ordering->upcoming + distance
		       : NULL;
}
