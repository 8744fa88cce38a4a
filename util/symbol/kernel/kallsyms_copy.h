/*
 * The kernel's own symbols in a cache's copy of /proc/kallsyms. A profile hits few of them, and the
 * kernel lists them in order of address, before those of modules: so the text is searched in place
 * instead of being parsed. Names and extents are those that kallsyms__read() gives.
 */
#pragma once

#include "util/symbol/dso.h"

struct kallsyms_copy;

/*
 * Moves the symbols so that 'anchor' lies at 'address'. NULL if the file cannot be read or lacks
 * that symbol. It is mapped, which is safe since a cache replaces its files rather than write them.
 */
struct kallsyms_copy *kallsyms_copy__open(const char *path, const char *anchor, uint64_t address);
void kallsyms_copy__delete(struct kallsyms_copy *copy);
DEFINE_OWNED(kallsyms_copy)

/* NULL if none covers the address. The same symbol is always the same pointer. */
struct symbol *kallsyms_copy__find(struct kallsyms_copy *copy, uint64_t address);
/* See names__sweep(). */
void kallsyms_copy__mark_names(const struct kallsyms_copy *copy);
