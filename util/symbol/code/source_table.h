/*
 * What DWARF, Go's table or a runtime says of an offset into a dso: its source line, and the calls
 * that were inlined there. A dso's debug file is opened when it is first asked about. Results live
 * as long as the table. While workers run, hold dso_table__lock().
 */
#pragma once

#include "util/symbol/dso.h"

struct source_location {
	const char *path;
	const char *directory; /* what a relative path starts from; may be NULL */
	uint32_t line; /* 0 for code that belongs to no one line */
};

struct source_table;
struct inlined_call;

struct source_table *source_table__new(struct dso_table *dsos);
void source_table__delete(struct source_table *table);

/* Ends the life of all results for a dso, until it is asked again. False if it had none. */
bool source_table__close(struct source_table *table, const struct dso *dso);
/* dso_table__sweep(), for both tables. */
void source_table__sweep(struct source_table *table);

bool source_table__has_sources(struct source_table *table, struct dso *dso);
/* Whether any of those describes the offset. */
bool source_table__covers(struct source_table *table, struct dso *dso, uint64_t offset);
/* The line of the innermost function, inlined or not. */
bool source_table__locate(struct source_table *table, struct dso *dso, uint64_t offset,
			  struct source_location *location);

/* The innermost one, or NULL. */
struct inlined_call *source_table__inlined_call(struct source_table *table, struct dso *dso,
						uint64_t offset);
/* The name of the function that was inlined, spelled as symbols are. */
const struct name *source_table__callee_name(struct source_table *table, struct inlined_call *call);
/* Where the call was written. */
bool inlined_call__locate(struct inlined_call *call, struct source_location *location);

/* The inlined call that this one lies in, or NULL. */
struct inlined_call *inlined_call__caller(const struct inlined_call *call);

/* Names the parts of debug information that were needed and are missing. */
void source_table__warn(const struct source_table *table, const struct log *log);

/* To be freed: the path with its directory. */
char *source_location__whole_path(const struct source_location *location);
