#include "util/capture/binaries/binaries.h"

#include "util/base/file.h"
#include "util/capture/binaries/containers.h"
#include "util/capture/binaries/copier.h"
#include "util/capture/binaries/jit.h"
#include "util/capture/binaries/versions.h"
#include "util/symbol/dwarf/dwarf_parts.h"
#include "util/symbol/elf/debug_search.h"
#include "util/symbol/placement.h"
#include "util/symbol/safe_open.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#define UNEXAMINED UINT32_MAX

struct known_file {
	struct file_versions versions; /* empty until the file was found */
	uint32_t told; /* the serial of the version that was told last, UNEXAMINED or 0 */
	uint32_t told_in; /* the number of the output file that it was told in */
	bool is_reachable; /* by its path, from here */
	bool was_copied;
	enum miss miss; /* why the first attempt did not reach its process */
	bool was_sought, miss_was_told;
	/* For the copier, if its DWARF has parts in other files. */
	struct held_file root;
	char *dwarf_path;
};

struct binaries {
	struct intern_table keys; /* a struct file_key, then the path */
	VECTOR(struct known_file) files; /* by the id of the key */
	struct output key_buffer;
	struct record_clock clock;
	struct holder holder;
	struct containers containers;
	struct jit_processes jits;
	struct copier *copier; /* NULL if nothing is to be cached */
	uint32_t file_number; /* from 1 */
	uint64_t searches; /* for a file, or for those of a JIT */
};

struct binaries *binaries__new(const struct log *log, bool cache_unreachable)
{
	struct binaries *binaries = xcalloc(1, sizeof(*binaries));

	binaries->key_buffer = OUTPUT_MEMORY;
	binaries->copier = cache_unreachable ? copier__new(log) : NULL;
	binaries->file_number = 1;
	holder__init(&binaries->holder);
	containers__init(&binaries->containers);
	jit_processes__init(&binaries->jits, &binaries->holder, &binaries->clock);
	return binaries;
}

void binaries__delete(struct binaries *binaries)
{
	if (!binaries)
		return;
	copier__delete(binaries->copier);
	vector__for_each (file, &binaries->files) {
		vector__deinit(&file->versions);
		free(file->dwarf_path);
	}
	vector__deinit(&binaries->files);
	intern_table__deinit(&binaries->keys);
	output__deinit(&binaries->key_buffer);
	holder__deinit(&binaries->holder);
	containers__deinit(&binaries->containers);
	jit_processes__deinit(&binaries->jits);
	free(binaries);
}

void binaries__begin_file(struct binaries *binaries)
{
	binaries->file_number++;
}

/* A process that has gone was most likely where its parent is. */
void binaries__note_process(struct binaries *binaries, int32_t pid, int32_t parent_pid)
{
	if (!containers__note(&binaries->containers, pid) && parent_pid)
		containers__note(&binaries->containers, parent_pid);
}

void binaries__note_new_life(struct binaries *binaries, int32_t pid, uint64_t time)
{
	record_clock__learn(&binaries->clock, time);
	jit_processes__note_new_life(&binaries->jits, pid, time);
}

void binaries__note_exit(struct binaries *binaries, int32_t pid, int32_t tid, uint64_t time)
{
	record_clock__learn(&binaries->clock, time);
	jit_processes__note_exit(&binaries->jits, pid, tid, time);
}

void binaries__end_file(struct binaries *binaries, struct output *records)
{
	jit_processes__end_file(&binaries->jits, records);
}

void binaries__end_reading(struct binaries *binaries)
{
	containers__sweep(&binaries->containers);
	jit_processes__seal_ended(&binaries->jits);
}

uint64_t binaries__races(const struct binaries *binaries)
{
	return binaries->searches + binaries->containers.opened;
}

static struct known_file *known_file_of(struct binaries *binaries, const struct mmap_record *mmap)
{
	const struct file_key key = file_key__of(mmap);
	struct output *bytes = &binaries->key_buffer;

	bytes->length = 0;
	output__bytes(bytes, &key, sizeof(key));
	output__text(bytes, mmap->path);

	const uint32_t id = intern_table__add(&binaries->keys, bytes->data, bytes->length);

	vector__extend(&binaries->files, (size_t)id + 1);
	return &binaries->files.items[id];
}

/* On two file systems, stat() shows another device than the mapping does. */
static bool is_on_device(int fd, const struct file_key *key)
{
	struct statfs system;
	struct stat status;

	return (fstat(fd, &status) == 0 && status.st_dev == makedev(key->major, key->minor)) ||
	       (fstatfs(fd, &system) == 0 &&
		(system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == BTRFS_SUPER_MAGIC));
}

/*
 * Takes over a descriptor, and keeps it if it is the mapped file. Away from the process itself, an
 * inode number proves nothing without its device.
 */
static struct elf_file *if_mapped(int fd, const struct mmap_record *mmap, bool through_process)
{
	const struct file_key key = file_key__of(mmap);

	if (mmap->build_id.size)
		return elf_file__with_build_id(fd, mmap->path, &mmap->build_id);

	OWNED(elf_file) file = elf_file__if_valid(fd, mmap->path);

	if (!file || !file_key__matches_inode(&key, fd))
		return NULL;
	return through_process || is_on_device(fd, &key) ? STEAL(file) : NULL;
}

/* The links reach deleted files too: any for the privileged, and the executable for its owner. */
static struct elf_file *open_through_process(int root, const struct mmap_record *mmap)
{
	AUTO_FREE char *link = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mmap->pid,
					 mmap->start, mmap->start + mmap->length);
	AUTO_FREE char *executable = xasprintf("/proc/%d/exe", mmap->pid);

	return if_mapped(open_in_root(root, mmap->path, true), mmap, true)
		       ?: if_mapped(open_in_root(OWN_ROOT, link, true), mmap, true)
		       ?: if_mapped(open_in_root(OWN_ROOT, executable, true), mmap, true);
}

static enum miss miss_of(int code)
{
	if (code == ENOENT || code == ESRCH)
		return MISS_GONE;
	return code == EACCES || code == EPERM ? MISS_DENIED : MISS_NONE;
}

/* Also gives the root directory under which the file's companions lie, to be closed. */
static struct elf_file *open_unreachable(struct binaries *binaries, struct known_file *known,
					 const struct mmap_record *mmap, int *root)
{
	*root = process__open_root(mmap->pid);
	if (!known->was_sought && *root < 0)
		known->miss = miss_of(errno);
	known->was_sought = true;

	struct elf_file *file = *root >= 0 ? open_through_process(*root, mmap) : NULL;
	size_t position = 0;
	int other;

	if (file) {
		containers__note(&binaries->containers, mmap->pid);
		return file;
	}
	while ((other = containers__next_root(&binaries->containers, &position)) >= 0) {
		file = if_mapped(open_in_root(other, mmap->path, true), mmap, false);
		if (!file)
			continue;
		close_descriptor(root);
		*root = fcntl(other, F_DUPFD_CLOEXEC, 0);
		return file;
	}
	return NULL;
}

static struct held_file hold(struct binaries *binaries, enum holder_pool pool, int fd)
{
	return holder__keep(&binaries->holder, pool, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

/* Holds what has a binary's DWARF, and returns the separate debug file, if there is one. */
static struct held_file hold_dwarf(struct binaries *binaries, struct known_file *known, int root,
				   const struct elf_file *binary)
{
	const struct debug_search search = { root, "", binary->path, &binary->build_id, binary };
	OWNED(elf_file) debug = elf_file__has_dwarf(binary) ? NULL : debug_search__run(&search);
	const struct elf_file *dwarf = debug ?: binary;

	if (binaries->copier && !known->dwarf_path && dwarf_parts__may_exist(dwarf)) {
		known->root = hold(binaries, POOL_UNREACHABLE, root);
		known->dwarf_path = xstrdup(dwarf->path);
	}
	return debug ? hold(binaries, POOL_UNREACHABLE, debug->fd) : (struct held_file){};
}

/* A build replaces its output all the time, but a package's files seldom change. */
static bool is_packaged(const char *path)
{
	return (text__after(path, "/usr/") && !text__after(path, "/usr/local/")) ||
	       text__after(path, "/lib");
}

static void find_file(struct binaries *binaries, struct known_file *known,
		      const struct mmap_record *mmap)
{
	OWNED(elf_file) file = if_mapped(open_in_root(OWN_ROOT, mmap->path, true), mmap, false);
	const bool by_path = file;
	AUTO_CLOSE int root = -1;
	struct stat status, at_path;

	binaries->searches++;
	file = file ?: open_unreachable(binaries, known, mmap, &root);
	if (!file || fstat(file->fd, &status) < 0)
		return;
	known->is_reachable =
		by_path || (stat(mmap->path, &at_path) == 0 && at_path.st_dev == status.st_dev &&
			    at_path.st_ino == status.st_ino);

	struct file_identity identity = {
		.kind = IDENTITY_FILE,
		.digest = file->build_id.size ? 0 : file__digest(file->fd, 0, status.st_size),
		.key = file_key__of(mmap),
		.build_id = build_id__store(&file->build_id),
		.size = status.st_size,
		.modified = stat__modified(&status),
	};

	if (!known->is_reachable) {
		identity.binary = hold(binaries, POOL_UNREACHABLE, file->fd);
		identity.debug = hold_dwarf(binaries, known, root, file);
	} else if (!is_packaged(mmap->path)) {
		identity.binary = hold(binaries, POOL_REACHABLE, file->fd);
	}
	file_versions__add(&known->versions, &identity, &status, mmap, &binaries->clock);
}

/* False if the file was overwritten, or has slipped out of our reach. */
static bool confirm_version(struct binaries *binaries, struct known_file *known,
			    const struct mmap_record *mmap)
{
	const struct file_version *last = vector__last(&known->versions);
	struct stat status;

	if (mmap->time && mmap->time <= last->seen)
		return true;
	if (!known->is_reachable)
		return held_file__is_still_held(&last->identity.binary, &status) &&
		       file_versions__confirm(&known->versions, &status, &binaries->clock);

	/* Another inode may have the same build-id. */
	const bool is_at_path = stat(mmap->path, &status) == 0 &&
				(mmap->build_id.size || status.st_ino == last->inode);

	return file_versions__confirm(&known->versions, is_at_path ? &status : NULL,
				      &binaries->clock);
}

static bool concerns_jit(const struct mmap_record *mmap)
{
	return mmap_record__kind(mmap) == DSO_JIT || mmap_record__is_jitdump(mmap);
}

static bool is_code_file(const struct mmap_record *mmap)
{
	return mmap_record__kind(mmap) == DSO_FILE && (mmap->protection & PROT_EXEC);
}

void binaries__open(struct binaries *binaries, const struct mmap_record *mmap)
{
	record_clock__learn(&binaries->clock, mmap->time);
	if (concerns_jit(mmap)) {
		binaries->searches++;
		jit_processes__open(&binaries->jits, mmap);
	} else if (is_code_file(mmap)) {
		struct known_file *known = known_file_of(binaries, mmap);

		if (!known->versions.count || !confirm_version(binaries, known, mmap))
			find_file(binaries, known, mmap);
	}
}

static void copy_to_cache(struct binaries *binaries, struct known_file *known,
			  const struct file_identity *identity, const char *path)
{
	if (!binaries->copier || known->is_reachable || known->was_copied ||
	    !identity->build_id.size)
		return;
	known->was_copied = true;

	const struct copy_job job = {
		.binary = held_file__duplicate(&identity->binary),
		.debug = held_file__duplicate(&identity->debug),
		.root = held_file__duplicate(&known->root),
		.path = xstrdup(path),
		.dwarf_path = STEAL(known->dwarf_path),
	};

	copier__add(binaries->copier, job);
}

static void tell_of_miss(struct known_file *known, const struct mmap_record *mmap,
			 struct output *records)
{
	const struct missed_identity missed = { IDENTITY_MISSED, known->miss, file_key__of(mmap) };

	if (known->versions.count || known->miss == MISS_NONE || known->miss_was_told)
		return;
	known->miss_was_told = true;
	private_record__append(records, PRIVATE_FILE_IDENTITY, 0, &missed, sizeof(missed));
}

static void identify_file(struct binaries *binaries, const struct mmap_record *mmap,
			  struct output *records)
{
	struct known_file *known = known_file_of(binaries, mmap);

	if (known->told_in != binaries->file_number) {
		known->told = 0;
		known->miss_was_told = false;
	}
	known->told_in = binaries->file_number;
	tell_of_miss(known, mmap, records);

	const struct file_version *version =
		file_versions__at(&known->versions, mmap->build_id.size ? 0 : mmap->time);
	const uint32_t serial = version ? version->serial : UNEXAMINED;

	if (!known->versions.count || known->told == serial)
		return;

	struct file_identity identity =
		version ? version->identity
			: (struct file_identity){ IDENTITY_FILE, .key = file_key__of(mmap) };

	if (!mmap->build_id.size)
		identity.since =
			known->told || !version ? mmap->time : MIN(version->since, mmap->time);
	known->told = serial;
	/* Otherwise the mapping itself says all there is to say. */
	if (!mmap->build_id.size || identity.binary.pid)
		private_record__append(records, PRIVATE_FILE_IDENTITY, 0, &identity,
				       sizeof(identity));
	copy_to_cache(binaries, known, &identity, mmap->path);
}

void binaries__identify(struct binaries *binaries, const struct mmap_record *mmap,
			struct output *records)
{
	if (concerns_jit(mmap))
		jit_processes__identify(&binaries->jits, mmap, records);
	else if (is_code_file(mmap))
		identify_file(binaries, mmap, records);
}
