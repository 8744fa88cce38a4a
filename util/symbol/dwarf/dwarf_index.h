/*
 * Finds the unit and the inlined calls at an address of one file. Each level is indexed when an
 * address first falls into it: the file's units, a unit's functions, a function's inlined calls.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/names.h"
#include "util/symbol/dwarf/dwarf_file.h"
#include "util/symbol/range_index.h"

/* Entries that nest deeper are ignored, so a frame never expands into more than this. */
enum { MAX_DWARF_NESTING = 256 };

struct inlined_call {
	struct inlined_call *caller; /* NULL if it was inlined into the function itself */
	const struct name *name; /* for the use of the source table */
	Dwarf_Die die;
	const char *path; /* where a call that is not from DWARF was written */
	uint32_t line;
};

struct dwarf_index {
	struct dwarf_file *file;
	struct range_index unit_ranges;
	VECTOR(struct dwarf_unit) units;
	struct id_map unit_by_offset;
	bool has_unlisted_units; /* they are looked for when the listed ones lack an address */
	VECTOR(struct dwarf_function) functions;
	VECTOR(struct inlined_call *) calls;
	struct arena arena;
};

/* Takes over the file. A zeroed index can only be released. */
void dwarf_index__init(struct dwarf_index *index, struct dwarf_file *file);
void dwarf_index__deinit(struct dwarf_index *index);

bool dwarf_index__unit(struct dwarf_index *index, uint64_t address, Dwarf_Die *unit);
/* The innermost one, or NULL. It lives as long as the index. */
struct inlined_call *dwarf_index__inlined_call(struct dwarf_index *index, uint64_t address);
