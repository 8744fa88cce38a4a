/*
 * Reads a jit-PID.dump file, in which a JIT logs each piece of code that it makes or moves. Only
 * the names and the places of the code are kept, so the size of the file costs no memory.
 */
#pragma once

#include "util/symbol/range_map.h"

/* A zeroed one has read nothing. */
struct jitdump {
	uint64_t position; /* of the first record that has not been read */
	struct id_map load_by_code_index;
	struct id_map load_by_symbol;
	VECTOR(struct code_load) loads;
};

void jitdump__deinit(struct jitdump *dump);

/* Adds the complete records that have not been read yet. After damage, the earlier ones stay. */
MUST_CHECK struct error *jitdump__read(struct jitdump *dump, int fd, struct range_map *symbols);
/* Where a symbol's code lies in the file; 0 if it did not come from this dump. */
uint64_t jitdump__code_position(const struct jitdump *dump, const struct symbol *symbol);
