#include "util/symbol/range_map.h"

struct visible_range {
	RB_ENTRY(visible_range) link;
	uint64_t start, end;
	union {
		struct symbol *symbol;
		struct visible_range *next_spare;
	};
};

static int compare_ranges(const struct visible_range *left, const struct visible_range *right)
{
	return COMPARE(left->start, right->start);
}

RB_GENERATE_INTERNAL(range_tree, visible_range, link, compare_ranges,
		     __attribute__((unused)) static)

void range_map__deinit(struct range_map *map)
{
	arena__deinit(&map->arena);
	vector__deinit(&map->all);
	*map = (struct range_map){};
}

static struct visible_range *first_ending_after(const struct range_map *map, uint64_t offset)
{
	struct visible_range *found = NULL;

	for (struct visible_range *range = RB_ROOT(&map->visible); range;) {
		if (range->end > offset)
			found = range;
		range = range->end > offset ? RB_LEFT(range, link) : RB_RIGHT(range, link);
	}
	return found;
}

static void show(struct range_map *map, uint64_t start, uint64_t end, struct symbol *symbol)
{
	struct visible_range *range = map->spare ?: arena__alloc(&map->arena, sizeof(*range));

	map->spare = range->next_spare;
	*range = (struct visible_range){ .start = start, .end = end, .symbol = symbol };
	RB_INSERT(range_tree, &map->visible, range);
}

static void hide(struct range_map *map, uint64_t start, uint64_t end)
{
	for (struct visible_range *range;
	     (range = first_ending_after(map, start)) && range->start < end;) {
		const uint64_t old_end = range->end;

		if (range->start < start) {
			range->end = start;
			if (old_end > end)
				show(map, end, old_end, range->symbol);
		} else if (old_end > end) {
			range->start = end;
		} else {
			RB_REMOVE(range_tree, &map->visible, range);
			range->next_spare = map->spare;
			map->spare = range;
		}
	}
}

struct symbol *range_map__add(struct range_map *map, uint64_t start, uint64_t size,
			      const char *name, size_t name_length)
{
	const uint64_t end = start + MIN(size, UINT64_MAX - start);

	if (end == start)
		return NULL;

	struct symbol *symbol = arena__alloc(&map->arena, sizeof(*symbol));

	*symbol = (struct symbol){ .start = start,
				   .end = end,
				   .mangled = arena__string(&map->arena, name, name_length),
				   .arrival = map->all.count };
	vector__push(&map->all, symbol);
	hide(map, start, end);
	show(map, start, end, symbol);
	return symbol;
}

void range_map__merge(struct range_map *map, uint64_t start, uint64_t size, const char *name)
{
	enum { MOST_INNER = 64 };
	const struct symbol *present = range_map__find(map, start);
	struct symbol *inner[MOST_INNER], *next = NULL;
	size_t count = 0;

	if (present && present->start == start && present->end - start == size)
		return;
	for (uint64_t at = start;
	     count < MOST_INNER && (next = range_map__next(map, &at, start + size));) {
		if (next->start > start)
			inner[count++] = next;
	}
	range_map__add(map, start, size, name, strlen(name));
	for (size_t i = 0; i < count; i++) {
		hide(map, inner[i]->start, inner[i]->end);
		show(map, inner[i]->start, inner[i]->end, inner[i]);
	}
}

void range_map__mark_names(const struct range_map *map)
{
	vector__for_each (symbol, &map->all)
		name__mark((*symbol)->name);
}

struct symbol *range_map__find(const struct range_map *map, uint64_t offset)
{
	const struct visible_range *range = first_ending_after(map, offset);

	return range && range->start <= offset ? range->symbol : NULL;
}

struct symbol *range_map__next(const struct range_map *map, uint64_t *offset, uint64_t end)
{
	const struct visible_range *range = *offset < end ? first_ending_after(map, *offset) : NULL;

	if (!range || range->start >= end)
		return NULL;
	*offset = range->end;
	return range->symbol;
}
