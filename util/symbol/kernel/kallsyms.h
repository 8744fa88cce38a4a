/* /proc/kallsyms or a copy of it, as one symbol table for the kernel and one for each module. */
#pragma once

#include "util/symbol/symbol_table.h"

#include <stdatomic.h>

/* "ffffffffc0a01000 t name\t[module]" */
struct kallsyms_line {
	uint64_t address; /* 0 if it is hidden */
	struct cursor name, module; /* 'module.at' is NULL for the kernel's own */
	bool is_wanted; /* it names code or data */
};

/* Takes a line without white space at its ends. False if it does not start with an address. */
bool kallsyms_line__parse(struct kallsyms_line *parsed, struct cursor line);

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
/* Writes a kernel's own symbols in the form that kallsyms__read() takes. */
void kallsyms__print(const struct symbol_table *kernel, struct output *out);
