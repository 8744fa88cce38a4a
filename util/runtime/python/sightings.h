/*
 * The frames that were seen in a process from outside. A reading comes too late to be believed as
 * it is. But the evaluator holds the addresses of the frame that it runs and of its next
 * instruction, so a sample's own registers and stack say which of the frames ever seen it was in.
 */
#pragma once

#include "util/runtime/python/reader.h"
#include "util/unwind/unwind_state.h"

enum { MOST_CLUES = 256 };

/* A zeroed set is empty. */
struct python_sightings {
	VECTOR(struct sighting) all;
	struct id_map latest_by_frame;
	VECTOR(struct code_sighting) codes;
	struct id_map code_by_address;
	struct id_map calls; /* hashes of each code with a caller and its place, that were seen */
	uint64_t matches, matches_by_clue[MOST_CLUES]; /* where the evaluator keeps its frame */
	uint64_t replaced_in; /* the last reading that found new code at an old address, or 0 */
};

void python_sightings__deinit(struct python_sightings *sightings);

/* Readings are numbered from 1, in the order in which they were made. */
void python_sightings__add(struct python_sightings *sightings, const struct python_frame *frames,
			   const struct python_place *places, uint32_t depth, uint64_t reading);

/* A sample of the process, and the means to look at that again. */
struct sighting_query {
	uint64_t reading; /* the first after the sample */
	uint64_t latest_reading;
	const struct python_code_table *codes;
	struct python_reader *reader;
	struct process_memory *memory;
	const struct python_process *process;
	/* For a search to note: 1 more than the sighting that it found, and than its run's caller.
	 */
	uint32_t found, likeliest;
};

/*
 * Appends the frames that a call of the evaluator was running. 'state' has its registers, and its
 * part of the stack lies from 'start' to 'end'. False if none that was seen fits.
 */
bool python_sightings__identify(struct python_sightings *sightings, struct sighting_query *query,
				const struct unwind_state *state, uint64_t start, uint64_t end,
				struct python_stack *stack);
