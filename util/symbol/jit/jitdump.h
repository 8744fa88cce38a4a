/*
 * Reads a jit-PID.dump file, in which a JIT logs each piece of code that it makes or moves. Only
 * the names and the places of the code are kept, so the size of the file costs no memory.
 */
#pragma once

#include "util/base/output.h"
#include "util/symbol/jit/jit_history.h"

/* Positions in the file, each 0 if there is none. */
struct code_parts {
	uint64_t code;
	uint64_t lines, unwinding; /* of their records */
};

/* A zeroed one has read nothing. */
struct jitdump {
	uint64_t position; /* of the first record that has not been read */
	bool counts_cycles; /* its times are not those of CLOCK_MONOTONIC */
	uint32_t line_shift; /* what its writer adds to the address of each line */
	struct code_parts next; /* what has come for code that is still to come */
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
/* All 0 if the symbol did not come from this dump. */
struct code_parts jitdump__parts(const struct jitdump *dump, const struct symbol *symbol);

uint64_t jitdump__time(const struct jitdump *dump, const struct symbol *code);

/*
 * Appends the .eh_frame of some code, which assumes that it follows the code, aligned to 8. Returns
 * whether the JIT has left room for it there.
 */
bool jitdump__read_unwinding(const struct jitdump *dump, int fd, const struct symbol *code,
			     struct output *eh_frame);
/* The line of an offset into some code, or 0; appends the path of its file, with a NUL. */
uint32_t jitdump__read_line(const struct jitdump *dump, int fd, const struct symbol *code,
			    uint64_t offset, struct output *path);
