/*
 * Events that others cannot be without. Each function adds them to a list that is not yet open, and
 * may regroup it.
 */
#pragma once

#include "util/event/evlist.h"

/* Intel counts its top-down events only in a group that 'slots' leads. */
void evlist__add_slots(struct evlist *evlist);
/* Intel's newer large cores give the data source of 'mem-loads' only behind 'mem-loads-aux'. */
void evlist__add_mem_loads_aux(struct evlist *evlist);
/* If only some kinds of core have an event, hidden ones tell how long a task ran on the others. */
void evlist__cover_all_cores(struct evlist *evlist);
