/* Saves what a table has found out about a dso, for readers at another time or place. */
#pragma once

#include "util/symbol/dso.h"

DEFINE_VECTOR(symbol_vector, const struct symbol *);

/*
 * Appends a dso to a FEATURE_EMBEDDED_SYMBOLS section, with the distinct symbols that were hit,
 * which it sorts. 'has_misses' says that some of its addresses had no symbol.
 */
void dso_table__embed(struct dso_table *table, const struct dso *dso, struct symbol_vector *hit,
		      bool has_misses, struct output *section);

/*
 * Copies the files of a dso to the build-id cache, unless they are there; the parts of its DWARF
 * only while the allowance lasts. Does not prune.
 */
MUST_CHECK struct error *dso_table__cache(struct dso_table *table, struct dso *dso,
					  uint64_t *allowance);
