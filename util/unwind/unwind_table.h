/*
 * Works out the unwind rule at an offset into a dso: from .eh_frame, Go's table, .debug_frame or a
 * jitdump, or else from what is known of the code. A file is read when the first stack reaches it.
 */
#pragma once

#include "util/symbol/dso.h"
#include "util/unwind/unwind_rule.h"

struct unwind_table;

struct unwind_table *unwind_table__new(struct dso_table *dsos, const struct unwind_arch *arch);
void unwind_table__delete(struct unwind_table *table);
/* Call before dso__close_files(). Rules and functions stay. */
void unwind_table__close(struct unwind_table *table, const struct dso *dso);

/*
 * For a caller, pass the offset of the last byte of its call. NULL where nothing is known. Equal
 * rules are one, which lives as long as the table.
 */
const struct unwind_rule *unwind_table__rule(struct unwind_table *table, struct dso *dso,
					     uint64_t offset);

/*
 * The function that .eh_frame has at an offset, as a symbol without a name; or NULL. The same
 * function is always the same pointer, which lives as long as the table.
 */
struct symbol *unwind_table__function(struct unwind_table *table, struct dso *dso, uint64_t offset);

/* Appends the offsets at which those functions start. */
void unwind_table__list_starts(struct unwind_table *table, struct dso *dso,
			       struct u64_vector *offsets);

/* Whether the dso is a file that could not be had. Call it after unwind_table__rule(). */
bool unwind_table__lacks_file(const struct unwind_table *table, const struct dso *dso);
