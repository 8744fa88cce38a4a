/*
 * The FEATURE_EMBEDDED_SYMBOLS section: the symbols that a recording's samples hit, so that it
 * reads the same anywhere. Documentation/symbols.md gives the layout.
 */
#pragma once

#include "util/symbol/identity.h"
#include "util/symbol/range_map.h"

/* With its path, what tells a dso from all others in a recording. On disk, without padding. */
struct dso_key {
	uint32_t kind; /* enum dso_kind */
	/* The pid of a JIT, the size of a BPF program, 1 for a 32-bit vdso, or what else differs.
	 */
	int32_t variant;
	struct file_key file;
	uint64_t modified; /* of a file without a build-id; or when a later life of a JIT began */
};

struct embedded_dso {
	struct dso_key key;
	struct build_id build_id;
	const char *path;
	const char *reason; /* why some of its addresses had no symbol, or "" */
	struct cursor symbols;
	struct cursor history; /* of a JIT: struct code_life */
	bool is_complete; /* its life was over, so its files can only be another's by now */
};

/* Points into the section. A zeroed index is empty. */
struct embedded_index {
	struct intern_table keys;
	VECTOR(struct embedded_dso) dsos; /* by the id of the key */
	bool has_kernel;
};

/* After an error, the index holds what came before the damage. */
MUST_CHECK struct error *embedded_index__read(struct embedded_index *index, struct cursor section);
void embedded_index__deinit(struct embedded_index *index);
/* 'key' is what dso_key__append() made. NULL if the section does not have that dso. */
const struct embedded_dso *embedded_index__find(const struct embedded_index *index,
						struct intern_key key);
/* A symbol without a name only gives the bounds of a function. */
void embedded_dso__load(const struct embedded_dso *dso, struct range_map *symbols,
			struct range_map *nameless);

void dso_key__append(const struct dso_key *key, const char *path, struct output *out);

/* Appends a dso to a section, which may still be empty. Of overlapping symbols the later wins. */
void embedded_dso__write(const struct embedded_dso *dso, const struct symbol *const *symbols,
			 size_t count, struct output *section);
