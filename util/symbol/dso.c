#include "util/symbol/dso.h"

#include "util/symbol/demangle.h"
#include "util/symbol/jit/jit.h"
#include "util/symbol/kernel/kernel.h"

#include <errno.h>

static struct error *check_symfs(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return error__errno(errno, "cannot use '%s' for --symfs", path);
	return S_ISDIR(status.st_mode) ? NULL
				       : error__errno(ENOTDIR, "cannot use '%s' for --symfs", path);
}

struct error *dso_table__new(const struct symbol_options *options,
			     const struct recording *recording, struct names *names,
			     const struct log *log, struct dso_table **made)
{
	OWNED(dso_table) table = xcalloc(1, sizeof(*table));

	*table = (struct dso_table){ options,
				     recording,
				     names,
				     log,
				     .key_buffer = OUTPUT_MEMORY,
				     .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP };
	if (options->symfs)
		TRY(check_symfs(options->symfs));
	TRY(kernel__new(table, &table->kernel));
	log__warn_error(
		log, embedded_index__read(&table->embedded,
					  recording__feature(recording, FEATURE_EMBEDDED_SYMBOLS)));
	*made = STEAL(table);
	return NULL;
}

static void dso_entry__delete(struct dso_entry *entry)
{
	symbol_table__deinit(&entry->symbols);
	symbol_table__deinit(&entry->stubs);
	range_map__deinit(&entry->embedded);
	range_map__deinit(&entry->embedded_nameless);
	elf_file__delete(entry->binary);
	elf_file__delete(entry->debug);
	kallsyms_copy__delete(entry->cached_listing);
	jit__delete(entry->jit);
	free(entry->reason);
	free(entry);
}

void dso_table__delete(struct dso_table *table)
{
	if (!table)
		return;
	kernel__delete(table->kernel);
	vector__for_each (entry, &table->entries)
		dso_entry__delete(*entry);
	vector__deinit(&table->entries);
	intern_table__deinit(&table->keys);
	output__deinit(&table->key_buffer);
	identities__deinit(&table->identities);
	id_map__deinit(&table->jit_by_pid);
	embedded_index__deinit(&table->embedded);
	listed_build_ids__deinit(&table->listed);
	free(table);
}

pthread_mutex_t *dso_table__lock(struct dso_table *table)
{
	return &table->lock;
}

bool dso_table__needs_order(const struct dso_table *table)
{
	return table->has_versioned_dso;
}

void dso_table__catch_up(struct dso_table *table)
{
	listed_build_ids__update(&table->listed, table->recording);
}

void dso_table__prefetch_kernel(struct dso_table *table)
{
	kernel__prefetch(table->kernel);
}

bool dso_table__add_identity(struct dso_table *table, struct cursor payload)
{
	return identities__add(&table->identities, payload);
}

void dso_entry__explain(struct dso_entry *entry, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!entry->reason)
		entry->reason = xvasprintf(format, args);
	va_end(args);
}

const struct embedded_dso *dso_table__embedded(const struct dso_table *table, const struct dso *dso)
{
	return embedded_index__find(&table->embedded, intern_table__key(&table->keys, dso->id));
}

static void load_embedded(struct dso_table *table, struct dso_entry *entry)
{
	LOCKED(&table->lock);
	const struct symbol_options *options = table->options;
	const enum dso_kind kind = entry->dso.kind;
	const bool overridden = (kind == DSO_KERNEL && options->vmlinux) ||
				(options->kallsyms && (kind == DSO_KERNEL || kind == DSO_MODULE));
	const struct embedded_dso *embedded =
		overridden ? NULL : dso_table__embedded(table, &entry->dso);

	if (entry->has_embedded)
		return;
	entry->embedded_is_complete = embedded && embedded->is_complete;
	if (entry->jit && !entry->embedded_is_complete && jit__outranks_embedded(entry->jit))
		embedded = NULL;
	entry->embedded_reason = embedded ? embedded->reason : "";
	if (embedded)
		embedded_dso__load(embedded, &entry->embedded, &entry->embedded_nameless);
	entry->has_embedded = true;
}

static void load(struct dso_table *table, struct dso_entry *entry)
{
	const enum dso_kind kind = entry->dso.kind;

	entry->loaded = true;
	dso_table__complete_build_id(table, entry);
	if (kind == DSO_FILE || kind == DSO_VDSO)
		dso_table__load_from_files(table, entry);
	else if (kind == DSO_KERNEL || kind == DSO_MODULE)
		kernel__load(table->kernel, entry);
	else if (kind == DSO_MEMORY)
		dso_entry__explain(entry, "no file backs this memory");
}

__attribute__((noinline)) uint64_t dso_table__version(struct dso_table *table, struct dso *dso,
						      uint64_t offset, uint64_t time)
{
	return jit__version(table->entries.items[dso->id]->jit, offset, time);
}

static struct symbol *find_loaded(struct dso_entry *entry, uint64_t offset)
{
	return symbol_table__find(&entry->stubs, offset)
		       ?: symbol_table__find(&entry->symbols, offset);
}

static struct symbol *load_and_find(struct dso_table *table, struct dso_entry *entry,
				    uint64_t offset)
{
	LOCKED(&table->lock);

	if (entry->jit)
		return jit__symbol(entry->jit, offset);
	if (!entry->loaded)
		load(table, entry);
	if (entry->cached_listing)
		return kallsyms_copy__find(entry->cached_listing, offset);
	entry->has_symbols = true;
	return find_loaded(entry, offset);
}

struct symbol *dso_table__symbol(struct dso_table *table, struct dso *dso, uint64_t offset)
{
	struct dso_entry *entry = dso__entry(dso);

	if (!entry->has_embedded)
		load_embedded(table, entry);

	struct symbol *symbol = range_map__find(&entry->embedded, offset);

	if (symbol || entry->embedded_is_complete)
		return symbol;
	return entry->has_symbols ? find_loaded(entry, offset)
				  : load_and_find(table, entry, offset);
}

struct symbol *dso_table__nameless_function(struct dso_table *table, struct dso *dso,
					    uint64_t offset)
{
	return range_map__find(&table->entries.items[dso->id]->embedded_nameless, offset);
}

static void add_bounds(struct u64_vector *offsets, const struct symbol *symbol)
{
	vector__push(offsets, symbol->start);
	vector__push(offsets, symbol->end);
}

void dso_table__list_bounds(struct dso_table *table, struct dso *dso, struct u64_vector *offsets)
{
	struct dso_entry *entry = dso__entry(dso);

	load_embedded(table, entry);
	if (!entry->embedded_is_complete)
		load_and_find(table, entry, 0);
	vector__for_each (symbol, &entry->embedded.all)
		add_bounds(offsets, *symbol);
	vector__for_each (symbol, &entry->embedded_nameless.all)
		add_bounds(offsets, *symbol);
	vector__for_each (symbol, &entry->stubs.symbols)
		add_bounds(offsets, symbol);
	vector__for_each (symbol, &entry->symbols.symbols)
		add_bounds(offsets, symbol);
}

const struct name *dso_table__spell(struct dso_table *table, const char *mangled)
{
	AUTO_FREE char *demangled = table->options->no_demangle ? NULL : demangle(mangled, true);

	return names__add(table->names, demangled ?: mangled);
}

const struct name *dso_table__symbol_name(struct dso_table *table, struct symbol *symbol)
{
	const struct name *name = __atomic_load_n(&symbol->name, __ATOMIC_ACQUIRE);

	/* Two workers that come at once find the same name. */
	if (!name) {
		name = dso_table__spell(table, symbol->mangled);
		__atomic_store_n(&symbol->name, name, __ATOMIC_RELEASE);
	}
	return name;
}

const char *dso_table__why_unresolved(struct dso_table *table, const struct dso *dso)
{
	const struct dso_entry *entry = table->entries.items[dso->id];
	const bool has_symbols = entry->symbols.symbols.count || entry->cached_listing;

	if (entry->embedded_reason && entry->embedded_reason[0] && !has_symbols)
		return entry->embedded_reason;
	return entry->reason ?: "no symbol covers these addresses";
}
