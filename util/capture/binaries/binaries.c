#include "util/capture/binaries/binaries.h"

#include "util/base/file.h"
#include "util/capture/binaries/containers.h"
#include "util/capture/binaries/holder.h"
#include "util/capture/binaries/jit.h"
#include "util/capture/binaries/versions.h"
#include "util/capture/runtimes/runtimes.h"
#include "util/symbol/cache.h"
#include "util/symbol/dwarf/dwarf_parts.h"
#include "util/symbol/elf/debug_search.h"
#include "util/symbol/placement.h"
#include "util/symbol/safe_open.h"

#include <bsd/sys/tree.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#define UNEXAMINED UINT32_MAX
#define HURRY (200 * NSEC_PER_MSEC)

struct known_file {
	RB_ENTRY(known_file) link;
	struct file_key key;
	const char *path;
	struct file_versions versions; /* empty until the file was found */
	struct runtime_file *runtime; /* if its latest version is one */
	uint32_t told; /* the serial of the version that was told last, UNEXAMINED or 0 */
	uint32_t told_in; /* the number of the output file that it was told in */
	uint64_t identified_at, used_at; /* by clock__now() */
	bool is_reachable; /* by its path, from here */
	bool was_copied;
	enum miss miss; /* why the first attempt did not reach its process */
	bool was_sought, miss_was_told;
};

RB_HEAD(known_files, known_file);

static int compare_files(const struct known_file *left, const struct known_file *right)
{
	return memcmp(&left->key, &right->key, sizeof(left->key))
		       ?: strcmp(left->path, right->path);
}

RB_GENERATE_INTERNAL(known_files, known_file, link, compare_files, __attribute__((unused)) static)

struct binaries {
	struct binaries_options options;
	struct known_files files;
	struct record_clock clock;
	struct descriptor_budget budget;
	struct holder holder;
	struct containers containers;
	struct jit_processes jits;
	struct keeper keeper;
	struct keepings keepings; /* in order; the records of the first 'written' are */
	size_t written;
	uint32_t file_number; /* from 1 */
	uint64_t searches; /* for a file, or for those of a JIT */
	uint64_t held_at, tidied_at;
};

struct binaries *binaries__new(struct binaries_options options, const struct log *log)
{
	struct binaries *binaries = xcalloc(1, sizeof(*binaries));

	binaries->options = options;
	binaries->file_number = 1;
	descriptor_budget__init(&binaries->budget);
	keeper__init(&binaries->keeper, log, options.fills_cache);
	containers__init(&binaries->containers);
	jit_processes__init(&binaries->jits, &binaries->budget, &binaries->clock);
	return binaries;
}

static void forget_file(struct binaries *binaries, struct known_file *file)
{
	RB_REMOVE(known_files, &binaries->files, file);
	vector__deinit(&file->versions);
	free(file->runtime);
	free((char *)file->path);
	free(file);
}

static void keepings__deinit(struct keepings *keepings)
{
	vector__for_each (keeping, keepings)
		keeping__delete(*keeping);
	vector__deinit(keepings);
}

void binaries__delete(struct binaries *binaries)
{
	if (!binaries)
		return;
	keepings__deinit(&binaries->keepings);
	keeper__deinit(&binaries->keeper);
	while (!RB_EMPTY(&binaries->files))
		forget_file(binaries, RB_ROOT(&binaries->files));
	holder__deinit(&binaries->holder);
	containers__deinit(&binaries->containers);
	jit_processes__deinit(&binaries->jits);
	free(binaries);
}

void binaries__begin_file(struct binaries *binaries, bool is_read_back)
{
	binaries->jits.is_read_back = is_read_back;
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

void binaries__end_reading(struct binaries *binaries)
{
	containers__sweep(&binaries->containers);
	jit_processes__seal_ended(&binaries->jits);
}

uint64_t binaries__races(const struct binaries *binaries)
{
	return binaries->searches + binaries->containers.opened;
}

bool binaries__are_in_a_hurry(const struct binaries *binaries)
{
	return clock__now() - binaries->held_at < HURRY;
}

static struct known_file *find_known(struct binaries *binaries, const struct mmap_record *mmap)
{
	return RB_FIND(known_files, &binaries->files,
		       (&(struct known_file){ .key = file_key__of(mmap), .path = mmap->path }));
}

static struct known_file *known_file_of(struct binaries *binaries, const struct mmap_record *mmap)
{
	struct known_file *known = find_known(binaries, mmap);

	if (!known) {
		known = xmalloc(sizeof(*known));
		*known = (struct known_file){ .key = file_key__of(mmap),
					      .path = xstrdup(mmap->path) };
		RB_INSERT(known_files, &binaries->files, known);
	}
	known->used_at = clock__now();
	return known;
}

/* Of its latest version. Accepts NULL. */
static struct held_binary *held_binary_of(const struct binaries *binaries,
					  const struct known_file *known)
{
	if (!known || !known->versions.count)
		return NULL;
	return holder__find(&binaries->holder, &vector__last(&known->versions)->identity.binary);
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

static struct held_file hold(struct binaries *binaries, int fd)
{
	return descriptor_budget__hold(&binaries->budget, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

/* Holds what has the DWARF of a binary under another root. */
static void hold_dwarf(struct binaries *binaries, struct held_binary *held, int root,
		       const struct elf_file *binary)
{
	const struct debug_search search = { root, "", binary->path, &binary->build_id, binary };
	OWNED(elf_file) debug = elf_file__has_dwarf(binary) ? NULL : debug_search__run(&search);
	const struct elf_file *dwarf = debug ?: binary;

	if (binaries->options.fills_cache && dwarf_parts__may_exist(dwarf)) {
		held->root = hold(binaries, root);
		held->dwarf_path = xstrdup(dwarf->path);
	}
	if (debug)
		held->identity.debug = hold(binaries, debug->fd);
}

/* Adds the descriptors to the identity. */
static void hold_binary(struct binaries *binaries, const struct known_file *known, int root,
			const struct elf_file *file, struct file_identity *identity)
{
	identity->binary = hold(binaries, file->fd);
	if (!identity->binary.pid)
		return;

	struct held_binary *held = xmalloc(sizeof(*held));

	*held = (struct held_binary){ &binaries->budget, xstrdup(known->path), *identity,
				      known->is_reachable };
	if (!known->is_reachable)
		hold_dwarf(binaries, held, root, file);
	*identity = held->identity;
	holder__add(&binaries->holder, held);
	binaries->held_at = clock__now();
}

static bool may_vanish(const struct known_file *known)
{
	return !known->is_reachable || !path__is_packaged(known->path);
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

	free(known->runtime);
	known->runtime = binaries->options.runtimes ? runtime_file__recognise(file) : NULL;
	if (may_vanish(known))
		hold_binary(binaries, known, root, file, &identity);
	file_versions__add(&known->versions, &identity, &status, mmap, &binaries->clock);
}

/* False if the file was overwritten, or has slipped out of our reach. */
static bool confirm_version(struct binaries *binaries, struct known_file *known,
			    const struct mmap_record *mmap)
{
	const struct file_version *last = vector__last(&known->versions);
	struct held_binary *held = held_binary_of(binaries, known);
	struct stat status;

	if (held)
		held->opened_in = binaries->holder.round;
	else if (last->identity.binary.pid)
		return false;
	if (mmap->time && mmap->time <= last->seen)
		return true;
	if (!known->is_reachable)
		return held && held_file__status(&held->identity.binary, &status) &&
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
		if (known->runtime)
			runtimes__map(binaries->options.runtimes, known->runtime, mmap);
	}
}

/* For the reader of a pipe, and of a recording that was killed. */
static void copy_to_cache(struct binaries *binaries, struct known_file *known,
			  const struct file_identity *identity)
{
	struct held_binary *held = holder__find(&binaries->holder, &identity->binary);

	if (!held || !binaries->options.fills_cache || known->is_reachable || known->was_copied ||
	    !identity->build_id.size)
		return;
	known->was_copied = true;
	vector__push(&binaries->keepings,
		     keeper__add(&binaries->keeper, held_binary__share(held, false)));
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

	if (known->told_in != binaries->file_number ||
	    known->used_at - known->identified_at > IDENTITY_LIFETIME) {
		known->told = 0;
		known->miss_was_told = false;
	}
	known->told_in = binaries->file_number;
	known->identified_at = known->used_at;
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
	copy_to_cache(binaries, known, &identity);
}

void binaries__identify(struct binaries *binaries, const struct mmap_record *mmap,
			struct output *records)
{
	if (concerns_jit(mmap))
		jit_processes__identify(&binaries->jits, mmap, records);
	else if (is_code_file(mmap))
		identify_file(binaries, mmap, records);
}

static void follow_mapping(struct binaries *binaries, const struct mmap_record *mmap)
{
	const struct known_file *known = is_code_file(mmap) ? find_known(binaries, mmap) : NULL;

	holder__map(&binaries->holder, mmap, held_binary_of(binaries, known));
}

/* What is described may be long past, so it replaces nothing. */
void binaries__pass_mapping(struct binaries *binaries, const struct mmap_record *mmap)
{
	binaries__open(binaries, mmap);
	if (!holder__has_mapping(&binaries->holder, mmap))
		follow_mapping(binaries, mmap);
}

void binaries__follow(struct binaries *binaries, const struct record *record)
{
	struct holder *holder = &binaries->holder;
	struct mmap_record mmap;
	struct task_record task;
	struct comm_record comm;

	if (record->type == PERF_RECORD_SAMPLE && binaries->options.takes_names)
		holder__add_sample(holder, record);
	else if (record->type == PERF_RECORD_MMAP2 && record__as_mmap(record, &mmap))
		follow_mapping(binaries, &mmap);
	else if (record->type == PERF_RECORD_FORK && record__as_task(record, &task) &&
		 task.pid != task.parent_pid)
		holder__fork(holder, task.parent_pid, task.pid);
	else if (record->type == PERF_RECORD_EXIT && record__as_task(record, &task) &&
		 task.pid == task.tid)
		holder__exit(holder, task.pid);
	else if (record->type == PERF_RECORD_COMM && record__as_comm(record, &comm) && comm.exec)
		holder__exec(holder, comm.pid);
}

/* A package's files are few, and what is known of them may be needed after an upgrade. */
static void forget_unused(struct binaries *binaries, uint64_t passed)
{
	struct known_file *next = NULL;

	for (struct known_file *known = RB_MIN(known_files, &binaries->files); known;
	     known = next) {
		next = RB_NEXT(known_files, &binaries->files, known);
		if (held_binary_of(binaries, known))
			known->used_at = clock__now();
		else if (may_vanish(known) && known->used_at + IDENTITY_LIFETIME < passed)
			forget_file(binaries, known);
	}
}

/* A file stays open until its names are written, so that a live reader has the one or the other. */
static void delete_written(struct binaries *binaries)
{
	struct keepings *keepings = &binaries->keepings;

	if (!binaries->written)
		return;
	for (size_t i = 0; i < binaries->written; i++)
		keeping__delete(keepings->items[i]);
	keepings->count -= binaries->written;
	memmove(keepings->items, keepings->items + binaries->written,
		keepings->count * sizeof(struct keeping *));
	binaries->written = 0;
}

void binaries__end_round(struct binaries *binaries, uint64_t held_since, struct output *records)
{
	AUTO_VECTOR struct held_binaries ended = {};
	const struct keepings *keepings = &binaries->keepings;
	const uint64_t now = clock__now();
	const uint64_t passed = held_since ? held_since + binaries->clock.offset : now;

	delete_written(binaries);
	holder__end_round(&binaries->holder, &ended);
	vector__for_each (binary, &ended) {
		if (held_binary__was_sampled(*binary))
			vector__push(&binaries->keepings, keeper__add(&binaries->keeper, *binary));
		else
			held_binary__delete(*binary);
	}
	while (binaries->written < keepings->count &&
	       keepings->items[binaries->written]->work.is_done) {
		const struct output *names = keeping__records(keepings->items[binaries->written++]);

		output__bytes(records, names->data, names->length);
	}
	if (keepings->count)
		binaries->held_at = now;
	jit_processes__let_go(&binaries->jits, held_since ? NULL : records);
	if (now - binaries->tidied_at < NSEC_PER_SEC)
		return;
	binaries->tidied_at = now;
	forget_unused(binaries, passed);
	jit_processes__forget_ended(&binaries->jits, passed);
}

void binaries__end_file(struct binaries *binaries, bool is_last, struct output *records,
			struct leftovers *leftovers)
{
	delete_written(binaries);
	*leftovers = (struct leftovers){ binaries->keepings, &binaries->budget };
	binaries->keepings = (struct keepings){};
	vector__for_each (binary, &binaries->holder.binaries) {
		if (!is_last && held_binary__has_hits(*binary))
			vector__push(
				&leftovers->keepings,
				keeper__add(&binaries->keeper, held_binary__share(*binary, true)));
	}
	jit_processes__end_file(&binaries->jits, records, is_last ? NULL : &leftovers->files);
}

void leftovers__deinit(struct leftovers *leftovers)
{
	keepings__deinit(&leftovers->keepings);
	vector__for_each (file, &leftovers->files)
		descriptor_budget__release(leftovers->budget, file);
	vector__deinit(&leftovers->files);
}
