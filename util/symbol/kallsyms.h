/* The text of /proc/kallsyms or of a copy, as one symbol table for the kernel and one per module.
 */
#pragma once

#include "util/symbol/symbol_table.h"

#include <stdatomic.h>

/* A zeroed one is empty. */
struct kallsyms {
	struct symbol_table kernel;
	struct intern_table module_names; /* "[ext4]" */
	VECTOR(struct symbol_table) modules; /* by the id of the name */
	struct arena text; /* holds the names of all symbols */
};

void kallsyms__deinit(struct kallsyms *kallsyms);

/*
 * Reads a file to its end, or until another thread sets 'cancelled'. Fails if it shows no address,
 * as /proc/kallsyms does to a user without privilege.
 */
MUST_CHECK struct error *kallsyms__read(struct kallsyms *kallsyms, const char *path,
					const atomic_bool *cancelled);

/* NULL if no symbol belongs to that module. */
struct symbol_table *kallsyms__module(struct kallsyms *kallsyms, const char *name);
/* Writes the kernel's own symbols in the form that kallsyms__read() takes. */
void kallsyms__print(const struct kallsyms *kallsyms, struct output *out);
