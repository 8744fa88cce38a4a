/* What the files of util/symbol share about a table and its dsos. No other layer includes this. */
#pragma once

#include "util/symbol/dso_files.h"
#include "util/symbol/embedded.h"
#include "util/symbol/identity.h"
#include "util/symbol/kernel/kallsyms_copy.h"
#include "util/symbol/listed_build_ids.h"
#include "util/symbol/symbol_table.h"

struct dso_entry {
	struct dso dso;
	struct dso_key key;
	struct file_key mapped; /* as its first mapping named it */
	uint64_t mapped_time, mapped_start;
	uint64_t code_start, code_length, code_offset; /* of its longest executable mapping */

	/* Once one is set, what it stands for never changes, and is read without the lock. */
	_Atomic bool has_embedded, has_symbols;
	bool loaded;
	struct symbol_table symbols, stubs;
	struct range_map embedded, embedded_nameless;
	const char *embedded_reason;
	bool embedded_is_complete;
	char *reason; /* why symbols are missing */

	bool binary_searched, debug_searched;
	struct elf_file *binary, *debug;
	uint64_t relocation; /* of the kernel: an offset less this is an address in its vmlinux */
	struct kallsyms_copy *cached_listing; /* of the kernel: in place of 'symbols' */
	struct jit *jit;
};

struct dso_table {
	const struct symbol_options *options;
	const struct recording *recording;
	struct names *names;
	const struct log *log;
	VECTOR(struct dso_entry *) entries; /* by id */
	struct intern_table keys; /* struct dso_key, then the path; with the same ids */
	struct output key_buffer;
	struct identities identities;
	struct id_map jit_by_pid; /* the entry of its latest life that generated code */
	struct embedded_index embedded;
	struct listed_build_ids listed;
	struct kernel *kernel;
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
const struct embedded_dso *dso_table__embedded(const struct dso_table *table,
					       const struct dso *dso);
/* Takes the build-id from records that came after the dso's first mapping. */
void dso_table__complete_build_id(struct dso_table *table, struct dso_entry *entry);
/* Loads the symbols of a dso from its binary and its debug file. */
void dso_table__load_from_files(struct dso_table *table, struct dso_entry *entry);
