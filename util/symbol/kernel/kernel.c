#include "util/symbol/kernel/kernel.h"

#include "util/base/helper_thread.h"
#include "util/symbol/build_id_text.h"
#include "util/symbol/cache.h"
#include "util/symbol/elf/elf_symbols.h"
#include "util/symbol/kernel/kallsyms.h"
#include "util/symbol/kernel/this_machine.h"
#include "util/symbol/placement.h"
#include "util/symbol/safe_open.h"

/* A list of symbols that is read at most once, perhaps in a thread. */
struct listing {
	const char *path; /* NULL if there is none */
	struct kallsyms symbols;
	struct error *error;
	enum { LISTING_UNREAD, LISTING_READING, LISTING_READ } state;
	pthread_t reader;
	atomic_bool cancelled;
};

struct kernel {
	struct dso_table *table;
	struct recorded_boot *boot;
	struct build_id build_id;
	/* One symbol and its address while recording: 0 if the recorder could not see it. */
	char *anchor;
	uint64_t anchor_address, text_size;
	struct listing given, running;
	const struct symbol_table *running_symbols; /* once the kernel's dso has taken them */
	struct elf_file *given_vmlinux;
	bool modules_read;
	struct intern_table module_names;
	struct u64_vector module_addresses;
};

static void *read_listing(void *argument)
{
	struct listing *listing = argument;

	if (listing->path)
		listing->error =
			kallsyms__read(&listing->symbols, listing->path, &listing->cancelled);
	return NULL;
}

static void listing__start(struct listing *listing)
{
	if (listing->state == LISTING_UNREAD &&
	    helper_thread__start(&listing->reader, read_listing, listing))
		listing->state = LISTING_READING;
}

/* NULL if it cannot be read. */
static struct kallsyms *listing__finish(struct listing *listing)
{
	if (listing->state == LISTING_READING)
		pthread_join(listing->reader, NULL);
	else if (listing->state == LISTING_UNREAD)
		read_listing(listing);
	listing->state = LISTING_READ;
	return listing->path && !listing->error ? &listing->symbols : NULL;
}

static void listing__deinit(struct listing *listing)
{
	listing->cancelled = true;
	if (listing->state == LISTING_READING)
		pthread_join(listing->reader, NULL);
	kallsyms__deinit(&listing->symbols);
	error__delete(listing->error);
}

static const struct build_id *recorded_build_id(struct kernel *kernel)
{
	const struct recorded_build_id *listed = listed_build_ids__find(
		&kernel->boot->listed, kernel->boot->recording, KERNEL_DSO_NAME);

	if (!kernel->build_id.size && listed)
		kernel->build_id = listed->id;
	return &kernel->build_id;
}

static struct error *open_given_vmlinux(struct kernel *kernel, const char *path)
{
	const struct build_id *recorded = recorded_build_id(kernel);
	char text[BUILD_ID_TEXT_SIZE];

	TRY(elf_file__open(path, &kernel->given_vmlinux));
	if (recorded->size && !build_id__equal(recorded, &kernel->given_vmlinux->build_id))
		return error__new("'%s' is not the recorded kernel, whose build-id is %s", path,
				  build_id__format(recorded, text));
	if (!elf_file__has_symtab(kernel->given_vmlinux))
		return error__new("'%s' has no symbol table", path);
	return NULL;
}

struct error *kernel__new(struct dso_table *table, struct recorded_boot *boot)
{
	const struct symbol_options *options = table->options;
	struct kernel *kernel = boot->kernel = xcalloc(1, sizeof(*kernel));

	kernel->table = table;
	kernel->boot = boot;
	kernel->running.path = "/proc/kallsyms";
	kernel->given.path = options->kallsyms;
	if (options->vmlinux)
		TRY(open_given_vmlinux(kernel, options->vmlinux));
	listing__finish(&kernel->given);
	return STEAL(kernel->given.error);
}

void kernel__delete(struct kernel *kernel)
{
	if (!kernel)
		return;
	listing__deinit(&kernel->given);
	listing__deinit(&kernel->running);
	elf_file__delete(kernel->given_vmlinux);
	intern_table__deinit(&kernel->module_names);
	vector__deinit(&kernel->module_addresses);
	free(kernel->anchor);
	free(kernel);
}

void kernel__see_mapping(struct kernel *kernel, const struct mmap_record *mmap)
{
	const char *anchor = text__after(mmap->path, KERNEL_DSO_NAME);

	if (!anchor || kernel->anchor)
		return;
	kernel->anchor = xstrdup(anchor[0] ? anchor : "_text");
	kernel->anchor_address = mmap->file_offset;
	kernel->text_size = mmap->start + mmap->length - mmap->file_offset;
	if (mmap->build_id.size)
		kernel->build_id = mmap->build_id;
}

static enum origin kernel_origin(struct kernel *kernel)
{
	const struct build_id *recorded = recorded_build_id(kernel);

	if (!recorded->size)
		return recording__kernel_origin(kernel->boot->recording);

	const struct build_id running = running_kernel__build_id();

	return build_id__equal(recorded, &running) ? ORIGIN_HERE : ORIGIN_ELSEWHERE;
}

/* A copy in a cache spares reading /proc/kallsyms, which is slow. */
static struct kallsyms_copy *open_cached_listing(struct kernel *kernel)
{
	CLEANUP(text_list__deinit) struct text_list paths = {};
	const struct build_id id = kernel_origin(kernel) == ORIGIN_HERE ? running_kernel__build_id()
									: kernel->build_id;
	struct kallsyms_copy *copy = NULL;

	if (kernel->anchor_address)
		cache__locations(&id, CACHE_KALLSYMS, &paths);
	for (size_t i = 0; i < paths.count && !copy; i++)
		copy = kallsyms_copy__open(paths.items[i], kernel->anchor, kernel->anchor_address);
	return copy;
}

void kernel__prefetch(struct kernel *kernel)
{
	const struct symbol_options *options = kernel->table->options;

	if (options->vmlinux || options->kallsyms || kernel->table->embedded.has_kernel ||
	    kernel_origin(kernel) != ORIGIN_HERE)
		return;

	OWNED(kallsyms_copy) cached = open_cached_listing(kernel);

	if (!cached)
		listing__start(&kernel->running);
}

/* How far the recorded kernel lay from these symbols; false if that cannot be told. */
static bool find_relocation(const struct kernel *kernel, const struct symbol_table *symbols,
			    uint64_t *distance)
{
	const struct symbol *anchor =
		kernel->anchor_address ? symbol_table__find_name(symbols, kernel->anchor) : NULL;

	*distance = anchor ? kernel->anchor_address - anchor->start : 0;
	return anchor;
}

/* The names stay the listing's. */
static void take_symbols(struct dso_entry *entry, struct symbol_table *listed, uint64_t distance)
{
	entry->symbols = *listed;
	*listed = (struct symbol_table){};
	symbol_table__shift(&entry->symbols, distance);
}

static bool adopt(struct kernel *kernel, struct dso_entry *entry, struct kallsyms *listing,
		  bool is_in_place)
{
	uint64_t distance;

	if (!listing || (!find_relocation(kernel, &listing->kernel, &distance) && !is_in_place))
		return false;
	take_symbols(entry, &listing->kernel, distance);
	return true;
}

/* For a recording that names no kernel: the extent of its text is as good as a build-id. */
static bool has_recorded_extent(const struct kernel *kernel, const struct kallsyms *listing)
{
	const struct symbol *end =
		listing ? symbol_table__find_name(&listing->kernel, "_etext") : NULL;
	uint64_t distance;

	return end && find_relocation(kernel, &listing->kernel, &distance) &&
	       end->start + distance - kernel->anchor_address == kernel->text_size;
}

static bool is_running_kernel(struct kernel *kernel)
{
	const enum origin origin = kernel_origin(kernel);

	return origin == ORIGIN_HERE || kernel->running_symbols ||
	       (origin == ORIGIN_UNKNOWN && kernel->anchor_address &&
		has_recorded_extent(kernel, listing__finish(&kernel->running)));
}

static struct elf_file *search_vmlinux(struct kernel *kernel, const struct dso_entry *entry)
{
	static const char *const patterns[] = { "%s/boot/vmlinux-%s",
						"%s/usr/lib/debug/boot/vmlinux-%s",
						"%s/usr/lib/debug/lib/modules/%s/vmlinux",
						"%s/lib/modules/%s/build/vmlinux" };
	const struct dso_table *table = kernel->table;
	const char *prefix = table->options->symfs ?: "",
		   *release = kernel->boot->recording->os_release;
	const struct build_id *id = recorded_build_id(kernel);
	struct elf_file *file =
		dso_table__open_by_build_id(kernel->table, id, entry->dso.path->raw);

	for (size_t i = 0; i < ARRAY_SIZE(patterns) && !file && release && id->size; i++) {
		AUTO_FREE char *path = xasprintf(patterns[i], prefix, release);

		file = elf_file__with_build_id(open_in_root(OWN_ROOT, path, true), path, id);
	}
	return file;
}

struct elf_file *kernel__open_vmlinux(struct kernel *kernel, struct dso_entry *entry)
{
	OWNED(elf_file) file = STEAL(kernel->given_vmlinux) ?: search_vmlinux(kernel, entry);
	struct symbol_table symbols = {};

	if (!file)
		return NULL;
	elf_symbols__add(&symbols, file, SHT_SYMTAB, NULL);

	const bool placed = find_relocation(kernel, &symbols, &entry->relocation) ||
			    kernel->table->options->vmlinux;

	symbol_table__deinit(&symbols);
	return placed ? STEAL(file) : NULL;
}

static bool load_vmlinux(struct kernel *kernel, struct dso_entry *entry)
{
	const struct elf_file *file = dso_table__binary(kernel->table, &entry->dso);

	if (!file)
		return false;
	elf_symbols__add(&entry->symbols, file, SHT_SYMTAB, NULL);
	symbol_table__seal(&entry->symbols);
	symbol_table__shift(&entry->symbols, entry->relocation);
	return true;
}

static void load_kernel(struct kernel *kernel, struct dso_entry *entry)
{
	const bool same_boot = recording__is_from_this_boot(kernel->boot->recording);

	if (adopt(kernel, entry, listing__finish(&kernel->given), true) ||
	    (kernel->table->options->vmlinux && load_vmlinux(kernel, entry)))
		return;
	entry->cached_listing = open_cached_listing(kernel);
	if (entry->cached_listing)
		return;

	const bool is_running = is_running_kernel(kernel);

	if (is_running && adopt(kernel, entry, listing__finish(&kernel->running), same_boot))
		kernel->running_symbols = &entry->symbols;
	if (kernel->running_symbols || load_vmlinux(kernel, entry))
		return;
	if (!is_running)
		dso_entry__explain(entry,
				   "another kernel was recorded: name its vmlinux with -k, or "
				   "its symbol list with --kallsyms");
	else if (kernel->running.error)
		dso_entry__explain(entry, "%s", kernel->running.error->message);
	else
		dso_entry__explain(entry, "the recorder could not see where the kernel was loaded: "
					  "name a symbol list of that boot with --kallsyms");
}

/* Where the recorded module is loaded now, or 0. */
static uint64_t running_module_address(struct kernel *kernel, const struct dso *module)
{
	const struct name *name = module->short_name;

	if (!is_running_kernel(kernel))
		return 0;
	if (!kernel->modules_read)
		running_modules__read(&kernel->module_names, &kernel->module_addresses);
	kernel->modules_read = true;

	const uint32_t id = intern_table__find(&kernel->module_names, name->raw, name->raw_length);
	const struct build_id running = running_module__build_id(name->raw);

	if (id == ID_NONE ||
	    (module->build_id.size && !build_id__equal(&module->build_id, &running)))
		return 0;
	return kernel->module_addresses.items[id];
}

static void load_module(struct kernel *kernel, struct dso_entry *entry)
{
	struct kallsyms *listing = listing__finish(&kernel->given);
	const uint64_t base =
		listing ? entry->mapped_start : running_module_address(kernel, &entry->dso);

	if (!listing && base)
		listing = listing__finish(&kernel->running);

	struct symbol_table *symbols =
		listing ? kallsyms__module(listing, entry->dso.short_name->raw) : NULL;

	if (symbols)
		take_symbols(entry, symbols, -base);
	else if (entry->dso.build_id.size)
		dso_table__load_from_files(kernel->table, entry);
	else
		dso_entry__explain(entry, "this module is not loaded here: name the recorded "
					  "machine's symbol list with --kallsyms");
}

void kernel__load(struct kernel *kernel, struct dso_entry *entry)
{
	if (entry->dso.kind == DSO_MODULE)
		load_module(kernel, entry);
	else
		load_kernel(kernel, entry);
}

struct error *kernel__cache_symbols(struct kernel *kernel)
{
	SCRATCH(text);
	const struct build_id id = running_kernel__build_id();

	if (!id.size || cache__touch(&id, CACHE_KALLSYMS) || !kernel->running_symbols)
		return NULL;
	kallsyms__print(kernel->running_symbols, &text);
	return cache__add_bytes(&id, CACHE_KALLSYMS, cursor__over(text.data, text.length),
				KERNEL_DSO_NAME);
}
