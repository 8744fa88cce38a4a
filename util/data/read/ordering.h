/*
 * Puts records into time order. They arrive in long sorted runs, one per ring and round, so the
 * runs are merged rather than the records sorted; ties keep their order of arrival. A record
 * without a time comes out at once. A zeroed ordering is empty.
 */
#pragma once

#include "util/data/record.h"

enum { BATCH_CAPACITY = 256 * 1024, MAPPED_CAPACITY = 4 * BATCH_CAPACITY };

/* A buffer of records. It is recycled when its owner has released it and all have come out. */
struct batch {
	uint32_t references;
	VECTOR(struct record) queued;
	struct batch *next;
	uint8_t *bytes; /* BATCH_CAPACITY of them, ... */
	bool is_mapped; /* ... or MAPPED_CAPACITY of a file, which are read-only */
};

/* Along 'next', for spent ones that will not be recycled. */
void batch__delete_all(struct batch *first);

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
	/* Those not yet in the heap. One without a batch ends a round, at its time. */
	VECTOR(struct run) arrived;
	size_t admitted; /* how many at their start have gone there since */
	struct run open_run; /* the newest of those, which is still growing */
	struct batch *spare;
	bool holds_spent; /* batches are not recycled until the owner says so; they pile up ... */
	struct batch *spent; /* ... here */
	struct batch *lent; /* holds the record that came out last */
	bool is_popping;
	uint64_t runs_made;
	uint64_t limit; /* records up to this time may come out */
	uint64_t latest; /* the highest time pushed */
	uint64_t latest_of_last_round;
	uint64_t last_time; /* of the records that came out */
	uint64_t late_records; /* those that came out after a later one */
	size_t batches_in_use; /* a mapped one counts for as many as it is larger */
};

void ordering__deinit(struct ordering *ordering);

/* Frees the batches that a backlog has left spare. */
void ordering__shrink(struct ordering *ordering);

struct batch *ordering__new_batch(struct ordering *ordering);
/* The batch takes over the mapping. */
struct batch *ordering__mapped_batch(struct ordering *ordering, void *mapping);
void ordering__release_batch(struct ordering *ordering, struct batch *batch);
void ordering__recycle(struct ordering *ordering, struct batch *spent);

/* Queues a record whose bytes lie in 'batch', under record->time. */
void ordering__push(struct ordering *ordering, struct batch *batch, const struct record *record);

/* Every ring was read once more: what was queued before the round that just ended is in order. */
void ordering__end_round(struct ordering *ordering);
/* Lets out the records up to a time; UINT64_MAX lets out all. */
void ordering__release_until(struct ordering *ordering, uint64_t time);
/* After an empty pop: lets out the older half of the queued time span, to bound memory. */
void ordering__release_half(struct ordering *ordering);

static inline bool ordering__is_empty(const struct ordering *ordering)
{
	return !ordering->heap.count && ordering->admitted == ordering->arrived.count &&
	       !ordering->open_run.batch;
}

/*
 * Gives up to 'most' records, valid until the next call, and 0 once all that was let out has come
 * out. Rounds are let out one by one, so pushing those to come early does not change the order.
 */
size_t ordering__pop(struct ordering *ordering, struct record *records, size_t most);
