/*
 * The objects that code ran from, and their symbols. A dso stands for one file, known by its
 * build-id or else by device and inode, and is shared by every process that mapped it. Symbols are
 * loaded on the first lookup. Nothing here ever lends a name from a file other than the recorded
 * one.
 *
 * Workers may look up symbols side by side. What changes the table runs only while none does.
 *
 * An "offset" is an address less its mapping's bias: the offset into the file for a user-space
 * object, and the address itself for the kernel and for JIT code.
 */
#pragma once

#include "util/base/log.h"
#include "util/base/names.h"
#include "util/data/record.h"

enum dso_kind {
	DSO_FILE,
	DSO_VDSO,
	DSO_JIT, /* generated code of one process, from its fork or exec on */
	DSO_MEMORY, /* [stack], [heap] and the like */
	DSO_KERNEL,
	DSO_MODULE,
	DSO_KERNEL_CODE, /* a BPF program or trampoline, from a PERF_RECORD_KSYMBOL */
	DSO_SOURCE, /* a source file whose functions a runtime ran: see dso_table__place_function()
		     */
};

struct dso {
	uint32_t id; /* dense, from 0 */
	enum dso_kind kind;
	const struct name *path; /* as script prints it */
	const struct name *short_name; /* as report prints it */
	struct build_id build_id;
	bool is_versioned; /* its addresses may hold other code later: see dso_table__version() */
	bool is_marked; /* see dso_table__sweep() */
	uint32_t mappings; /* in all address spaces, which count them */
};

struct symbol {
	uint64_t start, end; /* offsets */
	const char *mangled;
	const struct name *name; /* use dso_table__symbol_name() */
	/* The rest belongs to the symbol_table or range_map that holds it. */
	union {
		uint32_t enclosing; /* the index of the nearest symbol around it */
		uint32_t arrival; /* how many were added before it */
	};
	uint8_t binding;
	uint16_t best_alias; /* 0 until it is known; else 1 more than how far back that lies */
};

struct symbol_options {
	const char *vmlinux;
	const char *kallsyms;
	const char *symfs;
	bool no_demangle;
	bool downloads; /* from the servers of debuginfod */
	bool live; /* the processes still run, as in top: JIT maps grow */
	bool is_swept; /* see dso_sweep.h */
};

struct dso_placement {
	struct dso *dso;
	uint64_t start, end; /* the record's range, corrected where old recorders got it wrong */
	uint64_t bias;
};

struct dso_table;

/* The arguments must outlive the table. Fails if an option names a file that cannot be used. */
MUST_CHECK struct error *dso_table__new(const struct symbol_options *options,
					const struct recording *recording, struct names *names,
					const struct log *log, struct dso_table **table);
void dso_table__delete(struct dso_table *table);
DEFINE_OWNED(dso_table)

/*
 * The records of another recording follow. One of the same boot takes the place of the last, which
 * may then be freed. Otherwise the last must still outlive the table.
 */
MUST_CHECK struct error *dso_table__continue(struct dso_table *table,
					     const struct recording *recording, bool is_same_boot);

/* NULL past the last. For a table that is not swept. */
struct dso *dso_table__get(const struct dso_table *table, uint32_t id);

/* Kernel symbols will be needed: starts to read them beside other work. */
void dso_table__prefetch_kernel(struct dso_table *table);

/* Hold it to use an object's files or DWARF while workers run. It may be taken again. */
pthread_mutex_t *dso_table__lock(struct dso_table *table);

/* Whether dso_table__place() would leave the table as it is. */
bool dso_table__knows(struct dso_table *table, const struct mmap_record *mmap);
/* Whether dso_table__add_identity() would. */
bool dso_table__knows_identity(const struct dso_table *table, struct cursor payload);
/* Whether dso_table__note_new_life() would not. */
bool dso_table__has_jit(const struct dso_table *table, int32_t pid);
/* Whether any dso is versioned, so that samples must be resolved in their order. */
bool dso_table__needs_order(const struct dso_table *table);
/* Takes the build-ids that the recording has gained, so that lookups need not. */
void dso_table__catch_up(struct dso_table *table);

/* What a user or kernel mapping holds; no dso if it cannot be told. Opens no file. */
struct dso_placement dso_table__place(struct dso_table *table, const struct mmap_record *mmap);
struct dso_placement dso_table__place_ksymbol(struct dso_table *table,
					      const struct ksymbol_record *ksymbol);
/* A function's offsets are FUNCTION_LINES in a row, one for each line of its file. */
struct dso_placement dso_table__place_function(struct dso_table *table,
					       const struct private_function *function,
					       const char *name, const char *path);
/* A pid has gone to a new process, or to a new program: code that it generates is another JIT's. */
void dso_table__note_new_life(struct dso_table *table, int32_t pid, uint64_t time);
/* Takes the payload of a PRIVATE_FILE_IDENTITY record; false if it is malformed. */
bool dso_table__add_identity(struct dso_table *table, struct cursor payload);
/* The same for PRIVATE_SYMBOLS. */
bool dso_table__add_symbols(struct dso_table *table, struct cursor payload);

/*
 * For an offset into a versioned dso, one that stands for the code which lay there at that time,
 * whatever comes to lie there later. Times are those of the samples, in their order.
 */
uint64_t dso_table__version(struct dso_table *table, struct dso *dso, uint64_t offset,
			    uint64_t time);

/* The symbol that covers an offset, or NULL. The same symbol is always the same pointer. */
struct symbol *dso_table__symbol(struct dso_table *table, struct dso *dso, uint64_t offset);
/* Where there is none: the bounds of the function, if the recording holds them; or NULL. */
struct symbol *dso_table__nameless_function(struct dso_table *table, struct dso *dso,
					    uint64_t offset);
/* Appends the offsets at which those two may come to give another answer, for a DSO_FILE. */
void dso_table__list_bounds(struct dso_table *table, struct dso *dso, struct u64_vector *offsets);
/* Demangles on the first call. */
const struct name *dso_table__symbol_name(struct dso_table *table, struct symbol *symbol);

/* Why a dso that was looked up has no symbols, or only some: a short clause, with the remedy. */
const char *dso_table__why_unresolved(struct dso_table *table, const struct dso *dso);
