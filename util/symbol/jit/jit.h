/* The names of one process's generated code: finds its map and its jitdump, and follows both. */
#pragma once

#include "util/symbol/jit/jit_files.h"

/* 'embedded' is what the recording holds about the process, or NULL. */
struct jit *jit__new(struct dso_table *table, struct dso_entry *entry, struct jit_life life,
		     const struct embedded_dso *embedded);
void jit__delete(struct jit *jit);

/* For the table to keep up to date. */
struct jit_life *jit__life(struct jit *jit);

/* Whether its files can have no more to tell: the life is over, and its map was read or lost. */
bool jit__is_complete(const struct jit *jit);

/*
 * Whether the map predated the recording and has been written anew since, so that what the
 * recording holds of it is out of date. Warns once of such a map that has not been.
 */
bool jit__outranks_embedded(struct jit *jit);

/* The process has mapped its jitdump file, under this path. */
void jit__set_dump_path(struct jit *jit, const char *path);

/* Reads the files on the first call, and again from time to time while the process runs. */
struct symbol *jit__symbol(struct jit *jit, uint64_t offset);
size_t jit__read_code(struct jit *jit, uint64_t offset, void *buffer, size_t size);

/* Where an offset lies in its piece of code, and how long that is. */
struct jit_place {
	uint64_t offset, size;
};

/* Only a dump has what these two give. See jitdump__read_unwinding(). */
bool jit__has_dump(const struct jit *jit);
struct jit_place jit__read_unwinding(struct jit *jit, uint64_t offset, struct output *eh_frame);
/* 0, and no path, if it is not known. */
uint32_t jit__line(struct jit *jit, uint64_t offset, const char **path);

/* See dso_table__version(). */
uint64_t jit__version(struct jit *jit, uint64_t address, uint64_t time);
/* The struct code_life that those calls went by, to be embedded. */
struct cursor jit__history(const struct jit *jit);

/* See names__sweep(). */
void jit__mark_names(const struct jit *jit);
size_t jit__symbol_count(const struct jit *jit);
