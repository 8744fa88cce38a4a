/*
 * Gives the same number to the same object or function in different recordings. Functions match by
 * name, whatever suffix the compiler gave a clone; all that is unresolved in an object is one
 * function. Objects match by name, and those that are left over by build-id or by the functions
 * that were sampled in both, which follows a renamed binary.
 */
#pragma once

#include "util/hist/tally.h"

struct matcher_side {
	const struct tally *tally;
	struct id_map baseline_by_object, baseline_by_command; /* renames, by the ids of names */
	struct u32_vector function_by_frame; /* the number plus one, or 0 */
};

struct matcher {
	VECTOR(struct matcher_side) sides; /* the baseline first */
	struct names names;
	struct intern_table functions;
};

/* A zeroed matcher has no sides. */
void matcher__deinit(struct matcher *matcher);
/* The tally is complete, and outlives the matcher. A rename is noted in its session's log. */
void matcher__add_side(struct matcher *matcher, const struct tally *tally);

/* The name that a frame's object has in the baseline, or else its own. */
const struct name *matcher__object(struct matcher *matcher, uint32_t side, frame_id frame);
/* Dense, from 0. */
uint32_t matcher__function(struct matcher *matcher, uint32_t side, frame_id frame);
/* A command that is named after a renamed binary follows it. */
const struct name *matcher__command(struct matcher *matcher, uint32_t side,
				    const struct name *comm);
