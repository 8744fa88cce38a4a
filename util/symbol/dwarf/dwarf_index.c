#include "util/symbol/dwarf/dwarf_index.h"

#include "util/symbol/dwarf/dwarf_parts.h"

#include <dwarf.h>

/* Nearly all functions are at the top of a unit or in a namespace, which is quick to search. */
enum search_depth { SEARCHED_NOTHING, SEARCHED_NAMESPACES, SEARCHED_EVERYTHING };

struct dwarf_unit {
	Dwarf_Off offset; /* of its header */
	enum search_depth searched;
	struct range_index function_ranges;
};

struct dwarf_function {
	Dwarf_Die die;
	bool indexed;
	struct range_index call_ranges;
};

/* A linker moves the ranges of code that it dropped to address 0 or 1. */
static bool add_range(struct range_index *ranges, uint64_t start, uint64_t end, uint32_t value)
{
	if (start > 1)
		range_index__add(ranges, start, end, value);
	return start > 1;
}

static bool add_ranges_of(struct range_index *ranges, Dwarf_Die *die, uint32_t value)
{
	Dwarf_Addr base, start, end;
	bool any = false;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		any |= add_range(ranges, start, end, value);
	return any;
}

static uint32_t unit_at(struct dwarf_index *index, Dwarf_Off offset)
{
	if (id_map__get(&index->unit_by_offset, offset) == ID_NONE) {
		id_map__set(&index->unit_by_offset, offset, index->units.count);
		vector__push(&index->units, (struct dwarf_unit){ .offset = offset });
	}
	return id_map__get(&index->unit_by_offset, offset);
}

static uint64_t read_word(struct cursor *cursor, size_t size)
{
	return size == sizeof(uint64_t) ? cursor__u64(cursor) : cursor__u32(cursor);
}

/* One unit's part of .debug_aranges. libdw's own reader sets up every unit of the file. */
static void add_listed_unit(struct dwarf_index *index, struct cursor *list)
{
	const uint8_t *start = list->at;
	const uint32_t length = cursor__u32(list);
	const bool is_long = length == UINT32_MAX;
	struct cursor set = cursor__slice(list, is_long ? cursor__u64(list) : length);
	const uint16_t version = cursor__u16(&set);
	const Dwarf_Off offset = is_long ? cursor__u64(&set) : cursor__u32(&set);
	const size_t word = cursor__u8(&set), segment_size = cursor__u8(&set);

	if (set.overrun || version != 2 || segment_size || (word != 4 && word != 8))
		return;
	cursor__bytes(&set, (size_t)(start - set.at) % (2 * word));
	while (cursor__left(&set) >= 2 * word) {
		const uint64_t address = read_word(&set, word), size = read_word(&set, word);

		if (size)
			add_range(&index->unit_ranges, address, address + size,
				  unit_at(index, offset));
	}
}

/* Clang leaves its units out of .debug_aranges. */
static void add_unlisted_units(struct dwarf_index *index)
{
	Dwarf_Die die;

	index->has_unlisted_units = true;
	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(index->file->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
		if (!die.addr)
			continue;

		const Dwarf_Off offset = dwarf_dieoffset(&die) - dwarf_cuoffset(&die);

		if (id_map__get(&index->unit_by_offset, offset) == ID_NONE &&
		    add_ranges_of(&index->unit_ranges, &die, index->units.count))
			unit_at(index, offset);
	}
	range_index__seal(&index->unit_ranges);
}

void dwarf_index__init(struct dwarf_index *index, struct dwarf_file *file)
{
	*index = (struct dwarf_index){ .file = file };
	for (struct cursor list = file->unit_list; cursor__left(&list);)
		add_listed_unit(index, &list);
	range_index__seal(&index->unit_ranges);
}

void dwarf_index__deinit(struct dwarf_index *index)
{
	vector__for_each (unit, &index->units)
		range_index__deinit(&unit->function_ranges);
	vector__for_each (function, &index->functions)
		range_index__deinit(&function->call_ranges);
	range_index__deinit(&index->unit_ranges);
	id_map__deinit(&index->unit_by_offset);
	vector__deinit(&index->units);
	vector__deinit(&index->functions);
	vector__deinit(&index->calls);
	arena__deinit(&index->arena);
	dwarf_file__delete(index->file);
}

static struct dwarf_unit *find_unit(struct dwarf_index *index, uint64_t address)
{
	uint32_t found = range_index__find(&index->unit_ranges, address);

	if (found == ID_NONE && !index->has_unlisted_units) {
		add_unlisted_units(index);
		found = range_index__find(&index->unit_ranges, address);
	}
	return found == ID_NONE ? NULL : &index->units.items[found];
}

static bool unit_entry(const struct dwarf_index *index, const struct dwarf_unit *unit,
		       Dwarf_Die *die)
{
	Dwarf *dwarf = index->file->dwarf;
	Dwarf_Off next;
	size_t header_size;

	return dwarf_nextcu(dwarf, unit->offset, &next, &header_size, NULL, NULL, NULL) == 0 &&
	       dwarf_offdie(dwarf, unit->offset + header_size, die);
}

bool dwarf_index__unit(struct dwarf_index *index, uint64_t address, Dwarf_Die *unit)
{
	const struct dwarf_unit *found = find_unit(index, address);

	return found && unit_entry(index, found, unit);
}

/* Start with children_of(), then call children__next() before each use of 'die'. */
struct children {
	Dwarf_Die die, next;
	bool has_next;
	unsigned int depth;
	/* Where the parent ends, or NULL: a damaged link must not have entries visited twice. */
	const char *limit;
};

/* 'level' is the walk that stands at the parent, or NULL. */
static struct children children_of(Dwarf_Die *parent, const struct children *level)
{
	struct children children = { 0 };

	if (level) {
		children.depth = level->depth + 1;
		children.limit = level->has_next ? level->next.addr : level->limit;
	}
	children.has_next =
		children.depth < MAX_DWARF_NESTING && dwarf_child(parent, &children.next) == 0;
	return children;
}

static bool children__next(struct children *children)
{
	if (!children->has_next)
		return false;
	children->die = children->next;
	children->has_next =
		dwarf_siblingof(&children->die, &children->next) == 0 &&
		(!children->limit || (const char *)children->next.addr < children->limit);
	return true;
}

static void add_functions(struct dwarf_index *index, struct dwarf_unit *unit, struct children level)
{
	while (children__next(&level)) {
		const int tag = dwarf_tag(&level.die);

		if (tag == DW_TAG_subprogram &&
		    add_ranges_of(&unit->function_ranges, &level.die, index->functions.count))
			vector__push(&index->functions,
				     (struct dwarf_function){ .die = level.die });
		if (tag == DW_TAG_namespace || unit->searched == SEARCHED_EVERYTHING)
			add_functions(index, unit, children_of(&level.die, &level));
	}
}

static void search_deeper(struct dwarf_index *index, struct dwarf_unit *unit)
{
	Dwarf_Die die, contents;

	unit->searched++;
	range_index__deinit(&unit->function_ranges);
	if (unit_entry(index, unit, &die) &&
	    dwarf_parts__unit_contents(index->file, &die, &contents))
		add_functions(index, unit, children_of(&contents, NULL));
	range_index__seal(&unit->function_ranges);
}

static struct dwarf_function *find_function(struct dwarf_index *index, uint64_t address)
{
	struct dwarf_unit *unit = find_unit(index, address);

	while (unit) {
		const uint32_t found = range_index__find(&unit->function_ranges, address);

		if (found != ID_NONE)
			return &index->functions.items[found];
		if (unit->searched == SEARCHED_EVERYTHING)
			break;
		search_deeper(index, unit);
	}
	return NULL;
}

static struct inlined_call *add_call(struct dwarf_index *index, struct dwarf_function *function,
				     Dwarf_Die *die, struct inlined_call *caller)
{
	const struct inlined_call call = { .caller = caller, .die = *die };

	add_ranges_of(&function->call_ranges, die, index->calls.count);
	vector__push(&index->calls, arena__copy(&index->arena, &call, sizeof(call)));
	return *vector__last(&index->calls);
}

static void add_calls(struct dwarf_index *index, struct dwarf_function *function,
		      struct inlined_call *caller, struct children level)
{
	while (children__next(&level)) {
		const int tag = dwarf_tag(&level.die);

		if (tag == DW_TAG_inlined_subroutine)
			add_calls(index, function, add_call(index, function, &level.die, caller),
				  children_of(&level.die, &level));
		else if (tag == DW_TAG_lexical_block)
			add_calls(index, function, caller, children_of(&level.die, &level));
	}
}

struct inlined_call *dwarf_index__inlined_call(struct dwarf_index *index, uint64_t address)
{
	struct dwarf_function *function = find_function(index, address);

	if (!function)
		return NULL;
	if (!function->indexed) {
		function->indexed = true;
		add_calls(index, function, NULL, children_of(&function->die, NULL));
		range_index__seal(&function->call_ranges);
	}

	const uint32_t found = range_index__find(&function->call_ranges, address);

	return found == ID_NONE ? NULL : index->calls.items[found];
}
