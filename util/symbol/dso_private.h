/* What the files of util/symbol share about a table and its dsos. No other layer includes this. */
#pragma once

#include "util/symbol/dso_files.h"
#include "util/symbol/elf/debuginfod.h"
#include "util/symbol/embedded.h"
#include "util/symbol/identity.h"
#include "util/symbol/kernel/kallsyms_copy.h"
#include "util/symbol/listed_build_ids.h"
#include "util/symbol/symbol_table.h"

/* What the recordings share that follow each other while one machine runs. */
struct recorded_boot {
	const struct recording *recording; /* the latest */
	struct identities identities;
	struct listed_build_ids listed;
	struct kernel *kernel;
};

struct dso_entry {
	struct dso dso;
	struct dso_key key;
	struct recorded_boot *boot; /* of its first mapping, ... */
	struct file_key mapped; /* ... which named it so */
	struct file_identity *identity; /* as known by then; or NULL */
	uint64_t mapped_time, mapped_start;
	uint64_t code_start, code_length, code_offset; /* of its longest executable mapping */

	/* Once one is set, what it stands for never changes, and is read without the lock. */
	_Atomic bool has_embedded, has_symbols;
	bool loaded;
	struct symbol_table symbols, stubs;
	const struct embedded_names *embedded; /* never NULL with 'has_embedded' */
	char *reason; /* why symbols are missing */

	bool binary_searched, debug_searched, go_searched;
	struct elf_file *binary, *debug;
	struct go_table *go; /* use dso_entry__go_table() */
	uint64_t idle_since; /* when those were first seen open though nothing maps it; or 0 */
	uint64_t relocation; /* of the kernel: an offset less this is an address in its vmlinux */
	struct kallsyms_copy *cached_listing; /* of the kernel: in place of 'symbols' */
	struct jit *jit;
	struct intern_table functions; /* of a DSO_SOURCE: the first line and name of each */
	struct range_map function_symbols;
};

struct dso_table {
	const struct symbol_options *options;
	struct names *names;
	const struct log *log;
	VECTOR(struct dso_entry *) entries; /* by id */
	struct intern_table keys; /* see dso_key__append(); with the same ids */
	struct output key_buffer;
	VECTOR(struct recorded_boot *) boots;
	struct recorded_boot *boot; /* the last */
	struct dso_scopes scopes;
	struct id_map jit_by_pid; /* the entry of its latest life that generated code */
	struct embedded_index embedded;
	struct debuginfod debuginfod;
	size_t files_kept_open;
	bool has_versioned_dso;
	pthread_mutex_t lock;
};

static inline struct dso_entry *dso__entry(const struct dso *dso)
{
	return CONTAINER_OF(dso, struct dso_entry, dso);
}

/* Keeps the first reason. */
PRINTF_LIKE(2) void dso_entry__explain(struct dso_entry *entry, const char *format, ...);

/* What the recording holds about a dso, or NULL. */
struct embedded_names *dso_table__embedded(const struct dso_table *table, const struct dso *dso);
/* What the recorder knew of its file, or NULL. */
const struct file_identity *dso_entry__identity(const struct dso_entry *entry);
/* Of its binary, which has been searched for; or NULL. */
const struct go_table *dso_entry__go_table(struct dso_entry *entry);
void dso_entry__close_files(struct dso_entry *entry);
void dso_entry__delete(struct dso_entry *entry);
/* Makes the bytes of a key, in the table's buffer. */
struct intern_key dso_table__key(struct dso_table *table, const struct dso_key *key,
				 const char *path);
/* Takes the build-id from records that came after the dso's first mapping. */
void dso_table__complete_build_id(struct dso_table *table, struct dso_entry *entry);
/* Loads the symbols of a dso from its binary and its debug file. */
void dso_table__load_from_files(struct dso_table *table, struct dso_entry *entry);
