/*
 * Code that a JIT later replaced, and when it lived. A sample of that time is moved to a shadow of
 * the code: an unused range of offsets, far above any address, that belongs to that one symbol.
 */
#pragma once

#include "util/symbol/range_map.h"

/* On disk, in the embedded symbols. */
struct code_life {
	uint64_t from, until;
	uint64_t start, size;
	uint64_t shadow;
};

/* A zeroed history is empty. */
struct jit_history {
	VECTOR(struct code_life) lives;
	bool is_sorted; /* by birth */
	struct range_map past; /* the lives that have begun, in that order */
};

void jit_history__deinit(struct jit_history *history);

/* Where the shadow of a symbol of a range_map starts, and from an offset in it back to the symbol.
 */
uint64_t shadow__start(const struct symbol *symbol);
const struct symbol *shadow__original(const struct range_map *symbols, uint64_t offset);

/* Before the first lookup. */
void jit_history__add(struct jit_history *history, const struct symbol *replaced, uint64_t from,
		      uint64_t until);
void jit_history__load(struct jit_history *history, struct cursor lives);
/* For times that are of no use: wherever code was replaced, a sample goes to a nameless shadow. */
void jit_history__forget_times(struct jit_history *history);

/* The offset in a shadow if the code that lay there at that time was replaced; else the address. */
uint64_t jit_history__offset(struct jit_history *history, uint64_t address, uint64_t time);
