/*
 * Gives the functions that runtimes run their made-up addresses (see FUNCTION_BASE), and the
 * records that name those to a reader. A zeroed table is empty.
 */
#pragma once

#include "util/base/intern.h"
#include "util/data/record.h"

struct function_table {
	struct intern_table keys; /* the payload of each record, with only flags for an address */
	VECTOR(bool) is_told;
	uint32_t generation; /* an address from an earlier one means nothing */
	bool must_say_forget;
};

void function_table__deinit(struct function_table *table);

/* The function's address. 'flags' are FUNCTION_ flags. Neither text is longer than a few KB. */
uint64_t function_table__add(struct function_table *table, uint64_t flags, uint32_t first_line,
			     const char *name, const char *path);

static inline uint64_t function__at_line(uint64_t address, int64_t line)
{
	return address + (line > 0 && line < FUNCTION_LINES ? line : 0);
}

/* Appends the records that must precede a callchain with these addresses. */
void function_table__tell(struct function_table *table, const uint64_t *addresses, size_t count,
			  uint64_t time, struct output *records);
/* Another file begins, to which all are news. */
void function_table__begin_file(struct function_table *table);
/* Starts a new generation if it has grown too large. */
void function_table__trim(struct function_table *table);
