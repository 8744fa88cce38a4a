/*
 * The two halves of counting. A worker gathers samples into a batch, with the frames of its own
 * resolver. The batches are then counted in order, with those of the session's. A zeroed batch and
 * a zeroed translation are empty.
 */
#pragma once

#include "util/hist/tally.h"

struct recent_context {
	const struct recorded_event *event;
	const struct name *comm, *command_line, *cgroup, *container;
	uint32_t serial, uid;
	int32_t pid;
	uint32_t context;
};

struct tally_batch {
	VECTOR(struct tally_entry) entries; /* a path that is a list stands as its length */
	struct u32_vector paths; /* end to end */
	VECTOR(struct moment) moments; /* one for each entry, if they are kept */
	struct tally_contexts contexts;
	struct recent_context recent[64]; /* by tid */
	VECTOR(struct frame) new_frames; /* those that the worker added for it */
};

/* What the frames of one resolver are counted as. */
struct frame_translation {
	struct u32_vector by_frame; /* one for each enum frame_role */
	struct u32_vector runs; /* each a count, and as many frames */
};

void tally_batch__deinit(struct tally_batch *batch);
void frame_translation__deinit(struct frame_translation *translation);

/* Takes the sample that the resolver just gave. It reads nothing of the tally but its options. */
void tally_batch__add(struct tally_batch *batch, const struct tally *tally,
		      struct resolver *resolver, const struct resolved_sample *sample);

/* Empties the batch. 'is_foreign' unless the session's own resolver gathered it. */
void tally_batch__count(struct tally_batch *batch, struct tally *tally,
			struct frame_translation *translation, bool is_foreign);
