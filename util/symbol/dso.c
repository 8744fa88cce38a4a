#include "util/symbol/dso.h"

#include "util/symbol/demangle.h"
#include "util/symbol/jit/jit.h"
#include "util/symbol/kernel/kernel.h"
#include "util/symbol/placement.h"

#include <errno.h>

static struct error *check_symfs(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return error__errno(errno, "cannot use '%s' for --symfs", path);
	return S_ISDIR(status.st_mode) ? NULL
				       : error__errno(ENOTDIR, "cannot use '%s' for --symfs", path);
}

struct intern_key dso_table__key(struct dso_table *table, const struct dso_key *key,
				 const char *path)
{
	table->key_buffer.length = 0;
	dso_key__append(key, path, table->scopes, &table->key_buffer);
	return (struct intern_key){ table->key_buffer.data, table->key_buffer.length };
}

static void add_embedded(struct dso_table *table, struct intern_key key,
			 const struct embedded_dso *embedded)
{
	const uint32_t id = intern_table__find(&table->keys, key.bytes, key.size);

	embedded_index__add(&table->embedded, key, embedded);
	if (id != ID_NONE)
		table->entries.items[id]->has_embedded = false;
}

/* After an error, the table has what came before the damage. */
static struct error *read_embedded(struct dso_table *table, struct cursor section)
{
	const uint8_t *start = section.at;

	TRY(embedded_section__begin(&section));
	while (cursor__left(&section)) {
		const size_t offset = section.at - start;
		struct embedded_dso embedded;

		if (!embedded_section__next(&section, &embedded))
			return error__new("the embedded symbols are damaged at their offset %zu",
					  offset);
		add_embedded(table, dso_table__key(table, &embedded.key, embedded.path), &embedded);
	}
	return NULL;
}

bool dso_table__add_symbols(struct dso_table *table, struct cursor payload)
{
	const uint8_t *head = cursor__bytes(&payload, sizeof(struct embedded_mapping));
	OWNED(error) unknown = embedded_section__begin(&payload);
	struct embedded_mapping mapping;
	struct embedded_dso embedded;

	if (!head || unknown || !embedded_section__next(&payload, &embedded))
		return false;
	memcpy(&mapping, head, sizeof(mapping));

	const struct mmap_record mmap = embedded_mapping__restore(&mapping, embedded.path);

	if (mmap_record__kind(&mmap) != DSO_FILE)
		return false;

	struct dso *dso = dso_table__place(table, &mmap).dso;

	dso->is_marked = true; /* its mappings may still be on their way */
	add_embedded(table, intern_table__key(&table->keys, dso->id), &embedded);
	embedded_index__load_all(&table->embedded);
	return true;
}

static void read_jit_identities(struct recorded_boot *boot)
{
	struct cursor section = recording__feature(boot->recording, FEATURE_JIT_IDENTITIES);

	while (cursor__left(&section))
		identities__add(&boot->identities, cursor__slice(&section, cursor__u64(&section)));
}

struct error *dso_table__continue(struct dso_table *table, const struct recording *recording,
				  bool is_same_boot)
{
	embedded_index__load_all(&table->embedded);
	id_map__deinit(&table->jit_by_pid);
	table->has_versioned_dso = false;
	if (!is_same_boot)
		vector__push(&table->boots, table->boot = xcalloc(1, sizeof(*table->boot)));
	table->scopes = (struct dso_scopes){ table->boots.count, table->scopes.file + 1 };
	table->boot->recording = recording;
	listed_build_ids__deinit(&table->boot->listed);
	read_jit_identities(table->boot);
	TRY(is_same_boot ? NULL : kernel__new(table, table->boot));
	log__warn_error(
		table->log,
		read_embedded(table, recording__feature(recording, FEATURE_EMBEDDED_SYMBOLS)));
	return NULL;
}

struct error *dso_table__new(const struct symbol_options *options,
			     const struct recording *recording, struct names *names,
			     const struct log *log, struct dso_table **made)
{
	OWNED(dso_table) table = xcalloc(1, sizeof(*table));

	*table = (struct dso_table){ options, names, log, .key_buffer = OUTPUT_MEMORY,
				     .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP };
	table->debuginfod.log = options->downloads ? log : NULL;
	if (options->symfs)
		TRY(check_symfs(options->symfs));
	TRY(dso_table__continue(table, recording, false));
	*made = STEAL(table);
	return NULL;
}

void dso_entry__delete(struct dso_entry *entry)
{
	symbol_table__deinit(&entry->symbols);
	symbol_table__deinit(&entry->stubs);
	dso_entry__close_files(entry);
	kallsyms_copy__delete(entry->cached_listing);
	jit__delete(entry->jit);
	intern_table__deinit(&entry->functions);
	range_map__deinit(&entry->function_symbols);
	free(entry->identity);
	free(entry->reason);
	free(entry);
}

void dso_table__delete(struct dso_table *table)
{
	if (!table)
		return;
	vector__for_each (boot, &table->boots) {
		kernel__delete((*boot)->kernel);
		identities__deinit(&(*boot)->identities);
		listed_build_ids__deinit(&(*boot)->listed);
		free(*boot);
	}
	vector__deinit(&table->boots);
	vector__for_each (entry, &table->entries)
		dso_entry__delete(*entry);
	vector__deinit(&table->entries);
	intern_table__deinit(&table->keys);
	output__deinit(&table->key_buffer);
	id_map__deinit(&table->jit_by_pid);
	embedded_index__deinit(&table->embedded);
	debuginfod__deinit(&table->debuginfod);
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
	listed_build_ids__update(&table->boot->listed, table->boot->recording);
}

void dso_table__prefetch_kernel(struct dso_table *table)
{
	kernel__prefetch(table->boot->kernel);
}

bool dso_table__add_identity(struct dso_table *table, struct cursor payload)
{
	return identities__add(&table->boot->identities, payload);
}

bool dso_table__knows_identity(const struct dso_table *table, struct cursor payload)
{
	return identities__have(&table->boot->identities, payload);
}

const struct file_identity *dso_entry__identity(const struct dso_entry *entry)
{
	if (entry->identity)
		return entry->identity;
	return identities__file(&entry->boot->identities, &entry->mapped, entry->mapped_time);
}

void dso_entry__explain(struct dso_entry *entry, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!entry->reason)
		entry->reason = xvasprintf(format, args);
	va_end(args);
}

struct embedded_names *dso_table__embedded(const struct dso_table *table, const struct dso *dso)
{
	return embedded_index__find(&table->embedded, intern_table__key(&table->keys, dso->id));
}

static void load_embedded(struct dso_table *table, struct dso_entry *entry)
{
	static const struct embedded_names none = { .latest.reason = "" };
	LOCKED(&table->lock);
	const struct symbol_options *options = table->options;
	const enum dso_kind kind = entry->dso.kind;
	const bool overridden = (kind == DSO_KERNEL && options->vmlinux) ||
				(options->kallsyms && (kind == DSO_KERNEL || kind == DSO_MODULE));
	struct embedded_names *embedded =
		overridden ? NULL : dso_table__embedded(table, &entry->dso);

	if (entry->has_embedded)
		return;
	if (entry->jit && !(embedded && embedded->latest.is_complete) &&
	    jit__outranks_embedded(entry->jit))
		embedded = NULL;
	if (embedded)
		embedded_names__load(embedded);
	entry->embedded = embedded ?: &none;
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
		kernel__load(entry->boot->kernel, entry);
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

	if (dso->kind == DSO_SOURCE)
		return range_map__find(&entry->function_symbols, offset);
	if (!entry->has_embedded)
		load_embedded(table, entry);

	struct symbol *symbol = range_map__find(&entry->embedded->symbols, offset);

	if (symbol || entry->embedded->latest.is_complete)
		return symbol;
	return entry->has_symbols ? find_loaded(entry, offset)
				  : load_and_find(table, entry, offset);
}

struct symbol *dso_table__nameless_function(struct dso_table *table, struct dso *dso,
					    uint64_t offset)
{
	struct dso_entry *entry = dso__entry(dso);

	if (!entry->has_embedded)
		load_embedded(table, entry);
	return range_map__find(&entry->embedded->nameless, offset);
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
	if (!entry->embedded->latest.is_complete)
		load_and_find(table, entry, 0);
	vector__for_each (symbol, &entry->embedded->symbols.all)
		add_bounds(offsets, *symbol);
	vector__for_each (symbol, &entry->embedded->nameless.all)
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

	if (entry->embedded && entry->embedded->latest.reason[0] && !has_symbols)
		return entry->embedded->latest.reason;
	return entry->reason ?: "no symbol covers these addresses";
}

struct dso *dso_table__get(const struct dso_table *table, uint32_t id)
{
	return id < table->entries.count ? &table->entries.items[id]->dso : NULL;
}
