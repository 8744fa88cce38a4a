#include "util/symbol/dso_sweep.h"

#include "util/base/clock.h"
#include "util/symbol/jit/jit.h"

#define LINGERING (300 * NSEC_PER_MSEC)

enum { WEIGHT_OF_ENTRY = 32 };

static bool is_deleted(const struct elf_file *file)
{
	struct stat status;

	return file && fstat(file->fd, &status) == 0 && !status.st_nlink;
}

struct dso *dso_table__next_idle(struct dso_table *table, size_t *position)
{
	while (*position < table->entries.count) {
		struct dso_entry *entry = table->entries.items[(*position)++];

		if (entry->dso.mappings || entry->dso.kind != DSO_FILE ||
		    (!entry->binary && !entry->debug)) {
			entry->idle_since = 0;
			continue;
		}
		entry->idle_since = entry->idle_since ?: clock__now();
		if (clock__now() - entry->idle_since >= LINGERING || is_deleted(entry->binary))
			return &entry->dso;
	}
	return NULL;
}

void dso__close_files(struct dso *dso)
{
	dso_entry__close_files(dso__entry(dso));
}

size_t dso_table__unmapped_weight(const struct dso_table *table)
{
	size_t weight = 0;

	vector__for_each (item, &table->entries) {
		const struct dso_entry *entry = *item;

		if (!entry->dso.mappings)
			weight += WEIGHT_OF_ENTRY + entry->symbols.symbols.count +
				  entry->function_symbols.all.count +
				  (entry->jit ? jit__symbol_count(entry->jit) : 0);
	}
	return weight;
}

static void mark_symbols(const struct symbol_table *symbols)
{
	vector__for_each (symbol, &symbols->symbols)
		name__mark(symbol->name);
}

static void keep(struct dso_table *table, struct dso_entry *entry)
{
	const struct embedded_names *embedded = dso_table__embedded(table, &entry->dso);

	name__mark(entry->dso.path);
	name__mark(entry->dso.short_name);
	mark_symbols(&entry->symbols);
	mark_symbols(&entry->stubs);
	range_map__mark_names(&entry->function_symbols);
	if (embedded)
		range_map__mark_names(&embedded->symbols);
	if (entry->cached_listing)
		kallsyms_copy__mark_names(entry->cached_listing);
	identities__need_file(&table->boot->identities, &entry->mapped);
	entry->dso.is_marked = false;
	if (!entry->jit)
		return;

	const struct jit_life *life = jit__life(entry->jit);

	jit__mark_names(entry->jit);
	identities__need_jit(&table->boot->identities, life->pid);
	if (!life->is_superseded)
		id_map__set(&table->jit_by_pid, (uint32_t)life->pid, entry->dso.id);
}

void dso_table__sweep(struct dso_table *table)
{
	struct intern_table kept = {};

	for (uint32_t id = 0; id < table->entries.count; id++) {
		const struct intern_key key = intern_table__key(&table->keys, id);
		struct dso_entry *entry = table->entries.items[id];

		if (!dso__survives(&entry->dso)) {
			dso_entry__delete(entry);
			continue;
		}
		entry->dso.id = intern_table__add(&kept, key.bytes, key.size);
		table->entries.items[entry->dso.id] = entry;
	}
	table->entries.count = intern_table__count(&kept);
	intern_table__deinit(&table->keys);
	table->keys = kept;
	embedded_index__keep(&table->embedded, &kept);
	id_map__deinit(&table->jit_by_pid);
	vector__for_each (entry, &table->entries)
		keep(table, *entry);
	identities__forget_unneeded(&table->boot->identities);
}
