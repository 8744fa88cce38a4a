/* The names of one process's generated code: finds its map and its jitdump, and follows both. */
#pragma once

#include "util/symbol/dso_private.h"

/* 'embedded' is what the recording holds about the process, or NULL. */
struct jit *jit__new(struct dso_table *table, struct dso_entry *entry,
		     const struct embedded_dso *embedded);
void jit__delete(struct jit *jit);

/* The process has mapped its jitdump file, under this path. */
void jit__set_dump_path(struct jit *jit, const char *path);

/* Reads the files on the first call, and again from time to time while the process runs. */
struct symbol *jit__symbol(struct jit *jit, uint64_t offset);
size_t jit__read_code(struct jit *jit, uint64_t offset, void *buffer, size_t size);

/* See dso_table__version(). */
uint64_t jit__version(struct jit *jit, uint64_t address, uint64_t time);
/* The struct code_life that those calls went by, to be embedded. */
struct cursor jit__history(const struct jit *jit);
