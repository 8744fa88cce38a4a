/* The lines of a function's bytecode. */
#pragma once

#include "util/base/vector.h"

struct line_start {
	uint32_t offset;
	int32_t line; /* 0 where code has none */
};

DEFINE_VECTOR(line_table, struct line_start);

static inline void line_table__add(struct line_table *table, uint32_t offset, uint32_t line)
{
	if (!table->count || vector__last(table)->line != (int32_t)line)
		vector__push(table, (struct line_start){ offset, (int32_t)line });
}

/* Offsets must be in order. 0 if it is empty. */
static inline int32_t line_table__find(const struct line_table *table, uint32_t offset)
{
	size_t first = 0;

	for (size_t count = table->count; count > 1; count -= count / 2)
		first += table->items[first + count / 2].offset <= offset ? count / 2 : 0;
	return table->count ? table->items[first].line : 0;
}
