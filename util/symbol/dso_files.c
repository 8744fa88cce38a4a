#include "util/symbol/dso_files.h"

#include "util/base/file.h"
#include "util/symbol/cache.h"
#include "util/symbol/elf/debug_search.h"
#include "util/symbol/elf/elf_symbols.h"
#include "util/symbol/elf/file_symbols.h"
#include "util/symbol/go/go_module.h"
#include "util/symbol/jit/jit.h"
#include "util/symbol/kernel/kernel.h"
#include "util/symbol/kernel/this_machine.h"
#include "util/symbol/safe_open.h"
#include "util/system/limits.h"

/* From this many on, the soft limit on descriptors may get in the way. */
enum { MANY_OPEN_FILES = 128 };

/* For a file without a build-id. Returns NULL if it is the recorded one, or else why not. */
static const char *doubt_by_status(const struct dso_table *table, const struct dso_entry *entry,
				   const struct elf_file *file)
{
	const struct file_identity *identity = dso_entry__identity(entry);
	const enum origin origin = recording__origin(entry->boot->recording);
	const uint64_t recorded = entry->boot->recording->modified_ns;
	struct stat status;

	if (fstat(file->fd, &status) < 0)
		return "cannot be examined";
	if (identity && !identity->size)
		return "was overwritten before the recorder could examine it";
	if (identity &&
	    (identity->size != file->size ||
	     (identity->digest && identity->digest != file__digest(file->fd, 0, file->size))))
		return "is not the file that was recorded";
	if (identity && (identity->modified == stat__modified(&status) ||
			 (identity->digest && identity->size <= LONGEST_DIGESTED)))
		return NULL;
	/* A copy under --symfs has a new inode and time: the user vouches for it. */
	if (table->options->symfs && (!identity || !file->build_id.size))
		return NULL;
	if (identity)
		return "is not the file that was recorded";
	if (origin == ORIGIN_ELSEWHERE || (origin == ORIGIN_UNKNOWN && !entry->mapped.inode))
		return "was recorded on another machine, without a build-id";
	if (entry->mapped.inode && !file_key__matches_inode(&entry->mapped, file->fd))
		return "is not the file that was recorded";
	return recorded && stat__modified(&status) > recorded ? "has changed since the recording"
							      : NULL;
}

/* Whether its code lies where it was mapped from. A build-id does not say so: see patchelf. */
static bool has_mapped_layout(const struct dso_entry *entry, const struct elf_file *file)
{
	const uint64_t page = sysconf(_SC_PAGESIZE);
	bool overlaps = false, has_moved = false;

	if (entry->dso.kind != DSO_FILE || !entry->code_length)
		return true;
	vector__for_each (segment, &file->segments) {
		const uint64_t lead = segment->offset % page;
		const bool is_as_long = segment->executable && roundup(lead + segment->file_size,
								       page) == entry->code_length;

		if (file->header.e_type == ET_EXEC && segment->executable &&
		    segment->address - lead == entry->code_start)
			return segment->offset - lead == entry->code_offset;
		if (is_as_long && segment->offset - lead == entry->code_offset)
			return true;
		has_moved |= is_as_long;
		overlaps |= segment->offset < entry->code_offset + entry->code_length &&
			    entry->code_offset < segment->offset + segment->file_size;
	}
	return overlaps && !has_moved;
}

static const char *doubt(const struct dso_table *table, const struct dso_entry *entry,
			 const struct elf_file *file)
{
	if (!entry->dso.build_id.size)
		return doubt_by_status(table, entry, file);
	if (!build_id__equal(&entry->dso.build_id, &file->build_id))
		return "has another build-id than the file that was recorded";
	return has_mapped_layout(entry, file)
		       ? NULL
		       : "has its code elsewhere than the file that was recorded";
}

/* Takes over a file, which may be NULL. */
static struct elf_file *if_recorded(const struct dso_table *table, const struct dso_entry *entry,
				    struct elf_file *candidate)
{
	OWNED(elf_file) file = candidate;

	return file && !doubt(table, entry, file) ? STEAL(file) : NULL;
}

static struct elf_file *open_held(const struct dso_table *table, const struct dso_entry *entry)
{
	const struct file_identity *versions = NULL;
	struct elf_file *file = NULL;

	for (size_t i = identities__versions(&entry->boot->identities, &entry->mapped, &versions);
	     !file && i--;)
		file = if_recorded(table, entry,
				   elf_file__if_valid(held_file__open(&versions[i].binary),
						      entry->dso.path->raw));
	return file;
}

static struct error *open_at_path(const struct dso_table *table, const struct dso_entry *entry,
				  struct elf_file **opened)
{
	AUTO_FREE char *path = xasprintf("%s%s", table->options->symfs ?: "", entry->dso.path->raw);
	OWNED(elf_file) file = NULL;

	TRY(elf_file__open(path, &file));

	const char *why = doubt(table, entry, file);

	if (why)
		return error__new("'%s' %s", path, why);
	*opened = STEAL(file);
	return NULL;
}

static const char *why_recorder_missed(const struct dso_entry *entry)
{
	if (identities__has_miss(&entry->boot->identities, &entry->mapped, MISS_GONE))
		return ", and its process ended before the recorder could open the file through it";
	if (identities__has_miss(&entry->boot->identities, &entry->mapped, MISS_DENIED))
		return ", and the recorder was not allowed to open the file through its process";
	return "";
}

static struct elf_file *fetch(struct dso_table *table, const struct build_id *id,
			      enum cache_item item, const char *path)
{
	return debuginfod__open(&table->debuginfod, id, item, path);
}

static struct elf_file *search_file(struct dso_table *table, struct dso_entry *entry)
{
	struct elf_file *file = NULL;
	OWNED(error) error = open_at_path(table, entry, &file);

	file = file ?: open_held(table, entry);
	file = file ?: if_recorded(table, entry, cache__open(&entry->dso.build_id, CACHE_BINARY));
	if (!file && entry->dso.kind == DSO_FILE)
		file = if_recorded(
			table, entry,
			fetch(table, &entry->dso.build_id, CACHE_BINARY, entry->dso.path->raw));
	if (!file)
		dso_entry__explain(entry, "%s%s: %s", error->message, why_recorder_missed(entry),
				   entry->dso.build_id.size
					   ? "add the right one with 'perf buildid-cache --add'"
					   : "put the right one under a directory for --symfs");
	return file;
}

static struct elf_file *search_vdso(struct dso_entry *entry)
{
	const struct build_id *id = &entry->dso.build_id;
	const bool is_native = !entry->key.variant;
	OWNED(elf_file) ours = is_native ? running_kernel__vdso() : NULL;

	if (ours && (id->size ? build_id__equal(id, &ours->build_id)
			      : recording__kernel_origin(entry->boot->recording) == ORIGIN_HERE))
		return STEAL(ours);

	struct elf_file *cached = cache__open(id, CACHE_BINARY);

	if (!cached)
		dso_entry__explain(entry, is_native ? "it is the vdso of another kernel"
						    : "it is the vdso of a 32-bit process");
	return cached;
}

static void search_binary(struct dso_table *table, struct dso_entry *entry)
{
	const enum dso_kind kind = entry->dso.kind;

	if (entry->binary_searched)
		return;
	entry->binary_searched = true;
	dso_table__complete_build_id(table, entry);
	if (kind == DSO_FILE || (kind == DSO_MODULE && entry->dso.build_id.size))
		entry->binary = search_file(table, entry);
	else if (kind == DSO_VDSO)
		entry->binary = search_vdso(entry);
	else if (kind == DSO_KERNEL)
		entry->binary = kernel__open_vmlinux(entry->boot->kernel, entry);
	if (entry->binary && !entry->dso.build_id.size)
		entry->dso.build_id = entry->binary->build_id;
}

/* The cache may hold a binary from before it was stripped. */
static struct elf_file *open_unstripped(const struct dso_entry *entry)
{
	if (!entry->binary || elf_file__has_symtab(entry->binary))
		return NULL;

	OWNED(elf_file) file = cache__open(&entry->dso.build_id, CACHE_BINARY);

	return file && elf_file__has_symtab(file) ? STEAL(file) : NULL;
}

static void search_debug(struct dso_table *table, struct dso_entry *entry)
{
	search_binary(table, entry);
	if (entry->debug_searched || (entry->binary && elf_file__has_dwarf(entry->binary)) ||
	    (entry->dso.kind == DSO_KERNEL && !entry->binary))
		return;
	entry->debug_searched = true;

	const struct file_identity *identity = dso_entry__identity(entry);
	const struct debug_search search = { .root = OWN_ROOT,
					     .prefix = table->options->symfs ?: "",
					     .path = entry->dso.path->raw,
					     .id = &entry->dso.build_id,
					     .binary = entry->binary };

	entry->debug = debug_search__run(&search) ?: cache__open(search.id, CACHE_DEBUG);
	if (!entry->debug)
		entry->debug = open_unstripped(entry);
	if (!entry->debug && identity)
		entry->debug = elf_file__with_build_id(held_file__open(&identity->debug),
						       search.path, search.id);
	if (!entry->debug && entry->dso.kind == DSO_FILE)
		entry->debug = fetch(table, search.id, CACHE_DEBUG, search.path);
}

struct elf_file *dso_table__binary(struct dso_table *table, struct dso *dso)
{
	struct dso_entry *entry = dso__entry(dso);

	if (!entry->binary_searched && ++table->files_kept_open == MANY_OPEN_FILES)
		limits__raise_descriptors();
	search_binary(table, entry);
	return entry->binary;
}

struct elf_file *dso_table__debug_file(struct dso_table *table, struct dso *dso)
{
	struct elf_file *binary = dso_table__binary(table, dso);
	struct dso_entry *entry = dso__entry(dso);

	search_debug(table, entry);
	if (entry->debug)
		return entry->debug;
	return binary && elf_file__has_dwarf(binary) ? binary : NULL;
}

struct elf_file *dso_table__open_by_build_id(struct dso_table *table, const struct build_id *id,
					     const char *path)
{
	if (!id->size)
		return NULL;
	return debug_search__by_build_id(OWN_ROOT, table->options->symfs ?: "", id, path)
		       ?: cache__open(id, CACHE_DEBUG) ?: cache__open(id, CACHE_BINARY)
		       ?: fetch(table, id, CACHE_DEBUG, path ?: "");
}

const struct go_table *dso_entry__go_table(struct dso_entry *entry)
{
	if (!entry->go_searched && entry->binary && entry->dso.kind == DSO_FILE)
		entry->go = go_module__open_table(entry->binary);
	entry->go_searched = true;
	return entry->go;
}

const struct go_table *dso_table__go_table(struct dso_table *table, struct dso *dso)
{
	return dso_table__binary(table, dso) ? dso_entry__go_table(dso__entry(dso)) : NULL;
}

struct jit *dso__jit(const struct dso *dso)
{
	return dso__entry(dso)->jit;
}

bool dso_table__file_address(struct dso_table *table, struct dso *dso, uint64_t offset,
			     uint64_t *address)
{
	const struct elf_file *binary = dso_table__binary(table, dso);

	*address = offset - dso__entry(dso)->relocation;
	return binary && (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE ||
			  elf_file__address_of(binary, offset, address));
}

size_t dso_table__read_code(struct dso_table *table, struct dso *dso, uint64_t offset, void *buffer,
			    size_t size)
{
	const struct elf_file *binary = dso_table__binary(table, dso);
	const struct dso_entry *entry = dso__entry(dso);
	GElf_Shdr text;

	if (!binary)
		return entry->jit ? jit__read_code(entry->jit, offset, buffer, size) : 0;
	if (dso->kind == DSO_KERNEL &&
	    !elf_file__offset_of(binary, offset - entry->relocation, &offset))
		return 0;
	if (dso->kind == DSO_MODULE) {
		if (!elf_file__section(binary, ".text", &text) || offset >= text.sh_size)
			return 0;
		offset += text.sh_offset;
	}
	return elf_file__read(binary, offset, buffer, size);
}

void dso_table__load_from_files(struct dso_table *table, struct dso_entry *entry)
{
	const bool files_were_asked_for = entry->binary_searched;

	search_debug(table, entry);
	dso_entry__read_symbols(entry);
	log__verbose(table->log, "%s: %zu symbols%s%s", entry->dso.path->raw,
		     entry->symbols.symbols.count, entry->debug ? " with " : "",
		     entry->debug ? entry->debug->path : "");
	if (!files_were_asked_for)
		dso_entry__close_files(entry);
}

void dso_entry__close_files(struct dso_entry *entry)
{
	entry->idle_since = 0;
	go_table__delete(STEAL(entry->go));
	elf_file__delete(STEAL(entry->binary));
	elf_file__delete(STEAL(entry->debug));
	entry->binary_searched = entry->debug_searched = entry->go_searched = false;
}
