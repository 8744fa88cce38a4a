#include "util/symbol/symbol_table.h"

#include "util/base/radix_sort.h"
#include "util/symbol/demangle.h"

enum { LAST_SYMBOL_REACH = 4096, MAX_NESTING = 64 };

void symbol_table__deinit(struct symbol_table *table)
{
	vector__deinit(&table->symbols);
	start_index__deinit(&table->index);
	arena__deinit(&table->strings);
}

static bool is_sorted(const struct symbol_table *table)
{
	for (size_t i = 1; i < table->symbols.count; i++) {
		if (table->symbols.items[i - 1].start > table->symbols.items[i].start)
			return false;
	}
	return true;
}

static void sort_by_start(struct symbol_table *table)
{
	const size_t count = table->symbols.count;
	AUTO_FREE struct symbol *symbols = table->symbols.items;
	CLEANUP(radix_sort__deinit) struct radix_sort sort;

	radix_sort__init(&sort, count);
	for (size_t i = 0; i < count; i++)
		sort.items[i].key = symbols[i].start;
	radix_sort__run(&sort);
	table->symbols.items = xreallocarray(NULL, count, sizeof(*symbols));
	table->symbols.capacity = count;
	for (size_t i = 0; i < count; i++)
		table->symbols.items[i] = symbols[sort.items[i].number];
}

uint64_t symbol__reach_of_last(uint64_t start)
{
	const uint64_t end = roundup(start, LAST_SYMBOL_REACH) + LAST_SYMBOL_REACH;

	return end > start ? end : UINT64_MAX;
}

void symbol_table__seal(struct symbol_table *table)
{
	if (!is_sorted(table))
		sort_by_start(table);

	struct symbol *symbols = table->symbols.items;
	const size_t count = table->symbols.count;

	for (size_t i = 0; i < count; i++) {
		struct symbol *symbol = &symbols[i];
		uint32_t outer = i ? i - 1 : ID_NONE;

		if (symbol->end == symbol->start)
			symbol->end = i + 1 < count ? symbol[1].start
						    : symbol__reach_of_last(symbol->start);
		if (i && symbol[-1].start == symbol->start)
			outer = symbol[-1].enclosing;
		while (outer != ID_NONE && symbols[outer].end <= symbol->start)
			outer = symbols[outer].enclosing;
		symbol->enclosing = outer;
		symbol->best_alias = 0;
	}
	start_index__build(&table->index, symbols, count, sizeof(*symbols));
}

void symbol_table__shift(struct symbol_table *table, uint64_t distance)
{
	size_t kept = 0;

	if (!distance)
		return;
	vector__for_each (symbol, &table->symbols) {
		symbol->start += distance;
		symbol->end += distance;
		if (symbol->start <= symbol->end)
			table->symbols.items[kept++] = *symbol;
	}
	table->symbols.count = kept;
	symbol_table__seal(table);
}

/* The public spelling of a function tends to have fewer leading underscores, and to be longer. */
static bool name_is_better(const char *candidate, const char *best)
{
	if (strcmp(candidate, best) == 0)
		return false;

	AUTO_FREE char *candidate_demangled = demangle(candidate, true);
	AUTO_FREE char *best_demangled = demangle(best, true);
	const char *left = candidate_demangled ?: candidate;
	const char *right = best_demangled ?: best;

	return (COMPARE(strspn(right, "_"), strspn(left, "_"))
			?: COMPARE(strlen(left), strlen(right))) > 0;
}

static bool alias_is_better(const struct symbol *candidate, const struct symbol *best)
{
	const int order = COMPARE(candidate->end > candidate->start, best->end > best->start)
				  ?: COMPARE(candidate->binding, best->binding);

	return order ? order > 0 : name_is_better(candidate->mangled, best->mangled);
}

/*
 * The best of the aliases that end at 'last'. This waits for the first lookup because it may have
 * to demangle. Two workers that come at once choose alike.
 */
static struct symbol *best_alias(const struct symbol_table *table, struct symbol *last)
{
	const uint16_t known = __atomic_load_n(&last->best_alias, __ATOMIC_RELAXED);
	struct symbol *best = last;

	if (known)
		return last + 1 - known;
	while (best > table->symbols.items && best[-1].start == last->start &&
	       last - best < UINT16_MAX - 1)
		best--;
	for (struct symbol *candidate = best + 1; candidate <= last; candidate++) {
		if (alias_is_better(candidate, best))
			best = candidate;
	}
	__atomic_store_n(&last->best_alias, last + 1 - best, __ATOMIC_RELAXED);
	return best;
}

struct symbol *symbol_table__find(struct symbol_table *table, uint64_t offset)
{
	uint32_t index = start_index__find(&table->index, offset);

	for (int depth = 0; index != ID_NONE && depth < MAX_NESTING; depth++) {
		struct symbol *symbol = best_alias(table, &table->symbols.items[index]);

		if (offset < symbol->end)
			return symbol;
		index = symbol->enclosing;
	}
	return NULL;
}

const struct symbol *symbol_table__find_name(const struct symbol_table *table, const char *mangled)
{
	vector__for_each (symbol, &table->symbols) {
		if (strcmp(symbol->mangled, mangled) == 0)
			return symbol;
	}
	return NULL;
}
