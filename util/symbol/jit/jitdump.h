/*
 * Reads a jit-PID.dump file, in which a JIT logs each piece of code that it makes or moves. Only
 * the names and the places of the code are kept, so the size of the file costs no memory.
 */
#pragma once

#include "util/symbol/jit/jit_history.h"

/* A zeroed one has read nothing. */
struct jitdump {
	uint64_t position; /* of the first record that has not been read */
	bool counts_cycles; /* its times are not those of CLOCK_MONOTONIC */
	struct id_map arrival_by_code_index;
	VECTOR(struct code_load) loads; /* by the arrival of their symbols */
};

void jitdump__deinit(struct jitdump *dump);

/*
 * Adds the complete records that have not been read yet, and notes in 'history', unless that is
 * NULL, which code they replace. After damage, the earlier ones stay.
 */
MUST_CHECK struct error *jitdump__read(struct jitdump *dump, int fd, struct range_map *symbols,
				       struct jit_history *history);
/* Where a symbol's code lies in the file; 0 if it did not come from this dump. */
uint64_t jitdump__code_position(const struct jitdump *dump, const struct symbol *symbol);
