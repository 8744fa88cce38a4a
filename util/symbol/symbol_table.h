/*
 * The symbols of one object, searchable by offset. Add them in any order, seal the table, then look
 * them up; from then on a symbol that was handed out never moves. A zeroed table is empty.
 */
#pragma once

#include "util/base/start_index.h"
#include "util/symbol/dso.h"

/* In rising order of preference among aliases. */
enum symbol_binding { SYMBOL_WEAK, SYMBOL_LOCAL, SYMBOL_GLOBAL };

struct symbol_table {
	VECTOR(struct symbol) symbols;
	struct start_index index;
	struct arena strings; /* for names that nothing else keeps alive */
};

void symbol_table__deinit(struct symbol_table *table);

/* The name is not copied. */
static inline void symbol_table__add(struct symbol_table *table, uint64_t start, uint64_t size,
				     const char *name, enum symbol_binding binding)
{
	const uint64_t end = start + MIN(size, UINT64_MAX - start);

	vector__push(
		&table->symbols,
		(struct symbol){ .start = start, .end = end, .mangled = name, .binding = binding });
}

/* Where a symbol without a size ends if none follows it. */
uint64_t symbol__reach_of_last(uint64_t start);
/* Sorts, keeping the order of equals, and lets each symbol without a size reach the next. */
void symbol_table__seal(struct symbol_table *table);
/* Moves the symbols of a sealed table, before the first lookup; offsets wrap around. */
void symbol_table__shift(struct symbol_table *table, uint64_t distance);

/* The innermost symbol that covers an offset, or NULL. Of aliases, the one that upstream shows. */
struct symbol *symbol_table__find(struct symbol_table *table, uint64_t offset);
/* By linear search. */
const struct symbol *symbol_table__find_name(const struct symbol_table *table, const char *mangled);
