/*
 * Symbols that arrive one by one, each hiding whatever it overlaps, as the code of a JIT does.
 * Symbols never move and outlive their being hidden. A zeroed map is empty.
 */
#pragma once

#include "util/symbol/dso.h"

#include <bsd/sys/tree.h>

struct range_map {
	RB_HEAD(range_tree, visible_range) visible;
	struct visible_range *spare;
	struct arena arena;
	VECTOR(struct symbol *) all; /* in order of arrival */
};

void range_map__deinit(struct range_map *map);

/* Copies the name. Returns NULL for an empty range. */
struct symbol *range_map__add(struct range_map *map, uint64_t start, uint64_t size,
			      const char *name, size_t name_length);
/* The same, but those that start later stay in sight, and one that is there is not added again. */
void range_map__merge(struct range_map *map, uint64_t start, uint64_t size, const char *name);
struct symbol *range_map__find(const struct range_map *map, uint64_t offset);
/* The first symbol that shows from *offset on and before 'end', or NULL; moves *offset past it. */
struct symbol *range_map__next(const struct range_map *map, uint64_t *offset, uint64_t end);

/* See names__sweep(). */
void range_map__mark_names(const struct range_map *map);
