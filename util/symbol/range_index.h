/*
 * Address ranges that may nest, each with a value: add them, seal the index, then ask for the
 * innermost range at an address. To add more, seal it again. A zeroed index is empty.
 */
#pragma once

#include "util/base/start_index.h"

struct range_index {
	VECTOR(struct indexed_range) ranges;
	struct start_index starts;
};

void range_index__deinit(struct range_index *index);

/* Of ranges that start together, the one with the greater value is the inner one. */
void range_index__add(struct range_index *index, uint64_t start, uint64_t end, uint32_t value);
void range_index__seal(struct range_index *index);

/* ID_NONE if no range holds the address. */
uint32_t range_index__find(const struct range_index *index, uint64_t address);
