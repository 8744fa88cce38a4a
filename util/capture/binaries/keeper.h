/*
 * Takes what is needed from held binaries, on a thread of its own: the names at the offsets that
 * were hit, as PRIVATE_SYMBOLS records, and a copy for the build-id cache.
 */
#pragma once

#include "util/base/work_queue.h"
#include "util/capture/binaries/held_binary.h"

/* What is done with one binary. */
struct keeping {
	struct work work;
	struct keeper *keeper;
	struct held_binary *binary;
	struct output records; /* once it is done */
};

DEFINE_VECTOR(keepings, struct keeping *);

struct keeper {
	const struct log *log;
	bool fills_cache;
	struct work_queue queue;
	/* These are its thread's. */
	struct recording host; /* empty: it is this machine that is meant */
	uint64_t limit, allowance; /* of the cache; the latter for files that were not sampled */
	bool has_failed;
};

void keeper__init(struct keeper *keeper, const struct log *log, bool fills_cache);
void keeper__deinit(struct keeper *keeper);

/* Takes over the binary. */
struct keeping *keeper__add(struct keeper *keeper, struct held_binary *binary);

/* Both from any thread, and both wait for it to be done. Deleting closes the binary. */
const struct output *keeping__records(struct keeping *keeping);
void keeping__delete(struct keeping *keeping);
