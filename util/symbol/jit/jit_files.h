/* Opens the map or the jitdump that one life of a process wrote, and never another's. */
#pragma once

#include "util/symbol/dso_private.h"

/* One life of a pid, as far as the recording has been read. */
struct jit_life {
	int32_t pid;
	uint64_t from, last_mapping;
	uint64_t until; /* a fork or an exec; 0 while it lasts */
	bool is_superseded; /* a later life has generated code too */
	const struct recorded_boot *boot;
	int64_t recorded; /* see recording__modified() */
};

/* Where the recorder left no word, the process is taken to have shared our view of things. */
struct jit_identity jit_life__identity(const struct jit_life *life);

/* 'dump_path' is NULL for the map. The descriptor is the caller's to close, also after an error. */
MUST_CHECK struct error *jit_life__open(const struct jit_life *life, const struct dso_table *table,
					const char *dump_path, int *fd);
