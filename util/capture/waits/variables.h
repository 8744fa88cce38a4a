/* The names of a process's static variables, by their addresses. A zeroed set is empty. */
#pragma once

#include "util/session/address_space.h"
#include "util/symbol/symbol_table.h"

enum { VARIABLE_FILES = 8 };

struct variables {
	struct variable_file {
		uint64_t key; /* or 0 */
		struct symbol_table symbols;
	} files[VARIABLE_FILES]; /* the latest that were needed */
	uint32_t loads;
};

void variables__deinit(struct variables *variables);

/* Appends "name", or "name+0x48" within something larger than a lock. False if there is none. */
bool variables__name(struct variables *variables, struct dso_table *dsos,
		     const struct address_space *space, uint64_t address, struct output *out);
