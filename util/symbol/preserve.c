#include "util/symbol/preserve.h"

#include "util/symbol/cache.h"
#include "util/symbol/dwarf/dwarf_parts.h"
#include "util/symbol/elf/debug_search.h"
#include "util/symbol/jit/jit.h"
#include "util/symbol/kernel/kernel.h"
#include "util/symbol/safe_open.h"

static int compare_by_start(const void *left, const void *right)
{
	return COMPARE((*(struct symbol *const *)left)->start,
		       (*(struct symbol *const *)right)->start);
}

static int compare_by_arrival(const void *left, const void *right)
{
	return COMPARE((*(struct symbol *const *)left)->arrival,
		       (*(struct symbol *const *)right)->arrival);
}

void dso_table__embed(struct dso_table *table, const struct dso *dso, struct symbol_vector *hit,
		      bool has_misses, struct output *section)
{
	const struct embedded_dso embedded = {
		.key = dso__entry(dso)->key,
		.build_id = dso->build_id,
		.path = dso_key__path(intern_table__key(&table->keys, dso->id)),
		.reason = has_misses ? dso_table__why_unresolved(table, dso) : "",
		.history = dso->kind == DSO_JIT ? jit__history(dso__entry(dso)->jit)
						: cursor__over(NULL, 0),
		.is_complete = dso->kind == DSO_JIT && jit__is_complete(dso__entry(dso)->jit),
	};

	vector__sort(hit, dso->kind == DSO_JIT ? compare_by_arrival : compare_by_start);
	embedded_dso__write(&embedded, hit->items, hit->count, section);
}

struct error *dso_table__cache(struct dso_table *table, struct dso *dso, uint64_t *allowance)
{
	if (dso->kind == DSO_KERNEL)
		return kernel__cache_symbols(table->boot->kernel);
	if ((dso->kind != DSO_FILE && dso->kind != DSO_VDSO) || !dso->build_id.size ||
	    cache__touch(&dso->build_id, CACHE_BINARY))
		return NULL;

	const struct elf_file *binary = dso_table__binary(table, dso);
	const struct elf_file *debug = dso_table__debug_file(table, dso);

	if (binary)
		TRY(cache__add_file(binary, CACHE_BINARY, dso->path->raw));
	if (!debug || elf_file__is_installed_debug_file(debug))
		return NULL;
	if (debug != binary)
		TRY(cache__add_file(debug, CACHE_DEBUG, dso->path->raw));
	return dwarf_parts__cache(&dso->build_id, debug == binary ? CACHE_BINARY : CACHE_DEBUG,
				  OWN_ROOT, debug->path, allowance);
}
