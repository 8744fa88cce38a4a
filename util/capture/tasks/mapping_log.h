/*
 * The mapping records of one address space, in order, kept so that they can be written again.
 * A fork shares its parent's log until one of them adds to it. NULL is an empty log.
 */
#pragma once

#include "util/data/record.h"

struct mapping_log {
	uint32_t references;
	size_t compact_at; /* the size at which superseded records are dropped next */
	struct output records;
};

struct mapping_log *mapping_log__share(struct mapping_log *log);
void mapping_log__release(struct mapping_log *log);

/* Returns whether the earlier records kept their positions. */
bool mapping_log__add(struct mapping_log **log, const struct recording *recording,
		      const struct record *record);

static inline size_t mapping_log__size(const struct mapping_log *log)
{
	return log ? log->records.length : 0;
}

/* Steps through the log from a position. The path leads into the log. */
bool mapping_log__next(const struct mapping_log *log, const struct recording *recording,
		       size_t *position, struct mmap_record *mmap);
