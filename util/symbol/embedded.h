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

/* The head of a PRIVATE_SYMBOLS record: a mapping of the one dso whose section follows. On disk. */
struct embedded_mapping {
	struct file_key file;
	uint64_t time, start, length, file_offset;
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

/* All that one recording, or several, hold about a dso. */
struct embedded_names {
	struct embedded_dso latest; /* its cursors lead into its section, and it has no path */
	bool is_unloaded; /* the symbols of that are not yet among these: */
	struct range_map symbols, nameless; /* the latter only give the bounds of functions */
};

/* Which recordings a dso may be the same in, as numbers that no other such set has. */
struct dso_scopes {
	uint32_t boot, file;
};

/* A zeroed index is empty. */
struct embedded_index {
	struct intern_table keys;
	VECTOR(struct embedded_names *) dsos; /* by the id of the key */
	VECTOR(struct embedded_names *) unloaded;
	bool has_kernel;
};

/* Starts to read a section, and then steps through it until the cursor is at its end. */
MUST_CHECK struct error *embedded_section__begin(struct cursor *section);
MUST_CHECK bool embedded_section__next(struct cursor *section, struct embedded_dso *dso);

void embedded_index__deinit(struct embedded_index *index);
/* Its section must last until embedded_index__load_all(). 'key' is what dso_key__append() made. */
void embedded_index__add(struct embedded_index *index, struct intern_key key,
			 const struct embedded_dso *dso);
void embedded_index__load_all(struct embedded_index *index);
/* NULL if it does not have that dso. */
struct embedded_names *embedded_index__find(const struct embedded_index *index,
					    struct intern_key key);
/* Frees all but the dsos with these keys. */
void embedded_index__keep(struct embedded_index *index, const struct intern_table *keys);
void embedded_names__load(struct embedded_names *names);

/* The bytes that tell a dso from all others, in any number of recordings. */
void dso_key__append(const struct dso_key *key, const char *path, struct dso_scopes scopes,
		     struct output *out);
const char *dso_key__path(struct intern_key key);

struct embedded_mapping embedded_mapping__of(const struct mmap_record *mmap);
struct mmap_record embedded_mapping__restore(const struct embedded_mapping *mapping,
					     const char *path);

/* Appends a dso to a section, which may still be empty. Of overlapping symbols the later wins. */
void embedded_dso__write(const struct embedded_dso *dso, const struct symbol *const *symbols,
			 size_t count, struct output *section);
