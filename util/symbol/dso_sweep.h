/*
 * For a table that follows a running machine for ever: lets go of the files of dsos that nothing
 * maps any more, and in the end of the dsos. No worker may run meanwhile.
 */
#pragma once

#include "util/symbol/dso.h"

/*
 * Steps, from a position of 0, through the dsos whose files are to be closed: at once if they are
 * deleted, and otherwise once it is unlikely that the program just runs again. NULL at the end.
 */
struct dso *dso_table__next_idle(struct dso_table *table, size_t *position);
/* Nothing may lead into them any more. They are searched for again if they are needed. */
void dso__close_files(struct dso *dso);

/* How much the unmapped dsos hold, in symbols or the like. */
size_t dso_table__unmapped_weight(const struct dso_table *table);

static inline void dso__mark(const struct dso *dso)
{
	if (dso)
		((struct dso *)dso)->is_marked = true;
}

static inline bool dso__survives(const struct dso *dso)
{
	return dso->mappings || dso->is_marked || dso->kind == DSO_KERNEL;
}

/* Frees those that do not survive, gives the others new ids, and marks the names of those. */
void dso_table__sweep(struct dso_table *table);
