/*
 * The serial part of reading: takes records in time order, applies side-band to the machine, and
 * cuts the stream into chunks. Any thread may run it, one at a time.
 *
 * Workers read the objects, cgroups and users without a lock. The few records that change those
 * wait until no chunk is being worked on, so a sample resolves alike however many workers there
 * are.
 */
#pragma once

#include "util/session/chunk.h"

struct session;

/* A thread whose snapshot is sure to be current, since no other record has come. */
struct recent_task {
	struct task_ids ids;
	uint32_t snapshot;
};

struct sequencer {
	struct session *session;
	struct completer *completer;
	/* Whatever changes the machine begins a chunk, so the machine fits all the rest of it. */
	bool in_lockstep;
	bool must_wait; /* all chunks so far must be finished before the next is filled */
	bool has_seen_kernel;
	uint64_t items;
	struct recent_task recent[64]; /* by tid */
	uint64_t recent_slots; /* a bit for each that is valid, ... */
	uint64_t
		kernel_slots; /* ... or only for samples in the kernel: it is idle, or in an exec */
};

/* The chunk is empty or finished, as are all that were filled before it was last. */
void sequencer__fill(struct sequencer *sequencer, struct chunk *chunk);
