/*
 * The rings of a recording, and the thread that empties them. That thread only moves bytes; all
 * else is done by whoever takes the batch. If the taker falls behind, stack copies are cut short
 * first, and then samples are dropped and counted. Side-band records are left to the kernel, which
 * drops and counts them, only once they alone fill a quarter of the limit.
 */
#pragma once

#include "util/base/output.h"
#include "util/event/evsel.h"

enum ring_kind { RING_SAMPLES, RING_SIDE_BAND, RING_KINDS };

struct drain_options {
	struct cpu_map cpus[RING_KINDS];
	size_t ring_sizes[RING_KINDS];
	bool fixed_sample_rings; /* all others are halved while the kernel refuses to lock them */
	bool has_helpers; /* a thread for each ring of samples */
	bool use_clock;
	clockid_t clock;
	int realtime_priority; /* or 0 */
	size_t backlog_limit; /* of bytes not yet taken; stacks are cut from a quarter on */
};

/* Whole records, ring after ring. Python's frames are never parted from the record after them. */
struct ring_batch {
	struct output records[RING_KINDS];
	uint64_t dropped_samples, cut_stacks;
	bool ends_round; /* every ring was read once more; happens ten times a second or more */
};

#define RING_BATCH_EMPTY ((struct ring_batch){ { OUTPUT_MEMORY, OUTPUT_MEMORY } })
void ring_batch__deinit(struct ring_batch *ring_batch);

struct drain;

MUST_CHECK struct error *drain__new(const struct drain_options *options, struct drain **drain);
void drain__delete(struct drain *drain);

/* Sends the records of one of an event's descriptors to the ring of its CPU, at any time. */
MUST_CHECK struct error *drain__connect(struct drain *drain, enum ring_kind kind,
					const struct evsel *evsel,
					const struct event_descriptor *descriptor);
/* Maps a ring for one more CPU, unless it has one. */
MUST_CHECK struct error *drain__add_cpu(struct drain *drain, enum ring_kind kind, int cpu);
MUST_CHECK struct error *drain__start(struct drain *drain);

/* Polls as readable when there is a batch: within a millisecond of any side-band record. */
int drain__ready_fd(const struct drain *drain);
/* Lets a record that closely follows another wait that long instead, if its ring cannot fill. */
void drain__allow_delay(struct drain *drain, uint32_t milliseconds);
/* Whether rounds are to be a tenth as long. */
void drain__hurry(struct drain *drain, bool hurries);
/* Whether samples are to be handed over within a millisecond too. */
void drain__watch_samples(struct drain *drain, bool watches);
/* Adds all that the rings hold now to the batch, on the calling thread. */
void drain__sweep(struct drain *drain);
/* Replaces a batch that has been dealt with by the next one, which may be empty. */
void drain__take(struct drain *drain, struct ring_batch *ring_batch);

size_t drain__ring_size(const struct drain *drain, enum ring_kind kind);
/* Whether it is certain that no ring of samples has overflowed so far. */
bool drain__rings_had_room(const struct drain *drain);
/* Whether side-band records ever had to stay in their rings because the taker was behind. */
bool drain__has_refused_side_band(const struct drain *drain);
