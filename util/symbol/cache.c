#include "util/symbol/cache.h"

#include "util/base/file.h"
#include "util/symbol/build_id_text.h"
#include "util/symbol/identity.h"
#include "util/symbol/safe_open.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>

#define LIMIT_VARIABLE "PERF_BUILDID_CACHE_LIMIT"
#define DEFAULT_LIMIT (2ULL << 30)
#define PATH_FILE "path"
#define TOTAL_FILE "../size"
#define NO_TOTAL UINT64_MAX

/* Even a tiny file takes a block. */
enum { SMALLEST_FILE_COST = 4096 };

static const char *const item_names[CACHE_ITEM_COUNT] = { "elf", "debug", "kallsyms" };

void cache_entry_vector__deinit(struct cache_entry_vector *entries)
{
	vector__for_each (entry, entries)
		free(entry->path);
	vector__deinit(entries);
}

static const char *absolute_variable(const char *name)
{
	const char *value = getenv(name);

	return value && value[0] == '/' ? value : NULL;
}

/* Absolute, and to be freed; or NULL. */
static char *chosen_directory(void)
{
	const char *chosen = getenv(CACHE_VARIABLE);
	AUTO_FREE char *here = chosen && *chosen != '/' ? get_current_dir_name() : NULL;

	return chosen && *chosen ? xasprintf("%s%s%s", here ?: "", here ? "/" : "", chosen) : NULL;
}

/* To be freed; NULL without a home directory. */
static char *cache_directory(void)
{
	const char *base = absolute_variable("XDG_CACHE_HOME"), *home = absolute_variable("HOME");

	AUTO_FREE char *chosen = chosen_directory();

	if (chosen || base)
		return xasprintf("%s/perf-ng/build-id", chosen ?: base);
	return home ? xasprintf("%s/.cache/perf-ng/build-id", home) : NULL;
}

static char *entry_directory(const struct build_id *id)
{
	AUTO_FREE char *cache = cache_directory();
	char text[BUILD_ID_TEXT_SIZE];

	return cache ? xasprintf("%s/%s", cache, build_id__format(id, text)) : NULL;
}

static void link_for_upstream(const struct build_id *id)
{
	AUTO_FREE char *chosen = chosen_directory();
	char text[BUILD_ID_TEXT_SIZE];

	if (!chosen)
		return;

	AUTO_FREE char *target = xasprintf("../../perf-ng/build-id/%s", build_id__format(id, text));
	AUTO_FREE char *link = xasprintf("%s/.build-id/%.2s/%s", chosen, text, text + 2);

	for (char *slash = link + strlen(chosen); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(link, 0755);
	}
	(void)!symlink(target, link);
}

static struct error *no_directory(void)
{
	return error__hint(error__new("the build-id cache has no place"),
			   "set HOME or XDG_CACHE_HOME to an absolute path");
}

void cache__locations(const struct build_id *id, enum cache_item item, struct text_list *paths)
{
	AUTO_FREE char *ours = id->size ? entry_directory(id) : NULL;
	AUTO_FREE char *chosen = chosen_directory();
	const char *home = absolute_variable("HOME");
	char text[BUILD_ID_TEXT_SIZE];

	if (ours)
		vector__push(paths, xasprintf("%s/%s", ours, item_names[item]));
	if (!(home || chosen) || !id->size)
		return;
	build_id__format(id, text);

	AUTO_FREE char *theirs = xasprintf("%s%s/.build-id/%.2s/%s", chosen ?: home,
					   chosen ? "" : "/.debug", text, text + 2);

	vector__push(paths, xasprintf("%s/%s", theirs, item_names[item]));
	if (item == CACHE_BINARY) {
		vector__push(paths, xasprintf("%s/vdso", theirs));
		vector__push(paths, STEAL(theirs)); /* before 4.8, the file itself */
	}
}

struct elf_file *cache__open(const struct build_id *id, enum cache_item item)
{
	CLEANUP(text_list__deinit) struct text_list paths = {};
	struct elf_file *file = NULL;

	cache__locations(id, item, &paths);
	for (size_t i = 0; i < paths.count && !file; i++)
		file = elf_file__with_build_id(open_in_root(OWN_ROOT, paths.items[i], true),
					       paths.items[i], id);
	return file;
}

struct error *cache__limit(uint64_t *limit)
{
	const char *text = getenv(LIMIT_VARIABLE);

	*limit = DEFAULT_LIMIT;
	return text && text[0] ? error__wrap(text__to_size(text, limit), LIMIT_VARIABLE) : NULL;
}

uint64_t cache__allowance(uint64_t limit)
{
	return limit / 4;
}

bool cache__spend(uint64_t *allowance, uint64_t size)
{
	const uint64_t cost = MAX(size, SMALLEST_FILE_COST);

	if (cost > *allowance)
		return false;
	*allowance -= cost;
	return true;
}

bool cache__touch(const struct build_id *id, enum cache_item item)
{
	AUTO_FREE char *directory = entry_directory(id);
	AUTO_FREE char *path = directory ? xasprintf("%s/%s", directory, item_names[item]) : NULL;
	struct stat status;

	if (!path || access(path, R_OK) < 0 || stat(path, &status) < 0)
		return false;
	/* The other name of a link may have been written to after all. */
	if (status.st_nlink > 1) {
		OWNED(elf_file) file =
			elf_file__with_build_id(open_in_root(OWN_ROOT, path, false), path, id);

		if (!file)
			return false;
	}
	return utimensat(AT_FDCWD, directory, NULL, 0) == 0;
}

bool path__is_packaged(const char *path)
{
	return (text__after(path, "/usr/") && !text__after(path, "/usr/local/")) ||
	       text__after(path, "/lib");
}

/* sudo may keep the caller's HOME: root must not work in a tree that its owner can rearrange. */
static struct error *check_owners(const char *directory, bool create)
{
	AUTO_FREE char *path = xasprintf("%s/", directory);
	struct stat status;

	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = 0;
		if (create && mkdir(path, 0700) < 0 && errno != EEXIST)
			return error__errno(errno, "cannot create '%s'", path);
		if (geteuid() == 0 && lstat(path, &status) == 0 && status.st_uid != 0)
			return error__hint(error__new("'%s' belongs to another user", path),
					   "set HOME to root's own, as 'sudo -H' does");
	}
	return NULL;
}

/* The file with the running total of all entries, locked; or -1. */
static int open_total(bool create)
{
	AUTO_FREE char *cache = cache_directory();
	AUTO_FREE char *path = cache ? xasprintf("%s/" TOTAL_FILE, cache) : NULL;
	OWNED(error) unusable = cache ? check_owners(cache, create) : NULL;
	const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | (create ? O_CREAT : 0);
	const int fd = path && !unusable ? open(path, flags, 0600) : -1;

	flock(fd, LOCK_EX);
	return fd;
}

static uint64_t read_total(int fd)
{
	char text[32] = "";
	uint64_t total = 0;
	OWNED(error) missing = pread(fd, text, sizeof(text) - 1, 0) > 0 ? text__to_u64(text, &total)
									: error__exit(1);

	return missing ? NO_TOTAL : total;
}

static void write_total(int fd, uint64_t total)
{
	if (lseek(fd, 0, SEEK_SET) == 0)
		dprintf(fd, "%20" PRIu64 "\n", total);
}

/* What is removed is not subtracted: a total that seems too large is counted anew. */
static void add_to_total(uint64_t size)
{
	AUTO_CLOSE const int fd = open_total(false);
	const uint64_t total = read_total(fd);

	if (total != NO_TOTAL)
		write_total(fd, total + size);
}

/* A link would follow a file that is overwritten in place, and keep a set-id program alive. */
static bool add_link(const struct elf_file *file, const char *path)
{
	AUTO_FREE char *source = xasprintf("/proc/self/fd/%d", file->fd);
	struct stat status;

	return fstat(file->fd, &status) == 0 && !(status.st_mode & (S_ISUID | S_ISGID)) &&
	       (path__is_packaged(file->path) ||
		!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))) &&
	       linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* From 'file' if it is on disk, and otherwise 'bytes'. */
static struct error *write_file(const char *directory, const char *name,
				const struct elf_file *file, struct cursor bytes)
{
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
	CLEANUP(replacement__deinit) struct replacement copy = {};
	int code = 0;

	TRY(replacement__init(&copy, path, 0600));
	if (!file || file->image) {
		output__bytes(&copy.out, bytes.at, cursor__left(&bytes));
	} else if (ioctl(copy.out.fd, FICLONE, file->fd) < 0) {
		if (add_link(file, path))
			return NULL;
		code = file__copy(file->fd, file->size, copy.out.fd);
	}
	return code ? error__errno(code, "cannot write '%s'", path) : replacement__commit(&copy);
}

static struct error *add_item(const struct build_id *id, const char *name,
			      const struct elf_file *file, struct cursor bytes, const char *path)
{
	AUTO_FREE char *directory = entry_directory(id);
	const uint64_t size = file ? file->size : cursor__left(&bytes);
	uint64_t limit;

	if (!id->size)
		return error__new("'%s' has no build-id", path);
	if (!directory)
		return no_directory();
	TRY(cache__limit(&limit));
	if (size > limit)
		return error__hint(error__new("'%s' is larger than the whole build-id cache", path),
				   "raise " LIMIT_VARIABLE);
	TRY(check_owners(directory, true));
	add_to_total(size + strlen(path));
	TRY(write_file(directory, PATH_FILE, NULL, cursor__over(path, strlen(path))));
	link_for_upstream(id);
	return write_file(directory, name, file, bytes);
}

struct error *cache__add_file(const struct elf_file *file, enum cache_item item, const char *path)
{
	return add_item(&file->build_id, item_names[item], file,
			cursor__over(file->image, file->size), path);
}

struct error *cache__add_bytes(const struct build_id *id, enum cache_item item, struct cursor bytes,
			       const char *path)
{
	return add_item(id, item_names[item], NULL, bytes, path);
}

struct error *cache__add_part(const struct build_id *id, const char *name,
			      const struct elf_file *file, struct cursor bytes, const char *path)
{
	AUTO_FREE char *directory = entry_directory(id);
	AUTO_FREE char *listed = directory ? file__read_value("%s/" PATH_FILE, directory) : NULL;

	return add_item(id, name, file, bytes, listed ?: path);
}

int cache__open_part(const struct build_id *id, const char *name)
{
	AUTO_FREE char *directory = id->size ? entry_directory(id) : NULL;
	AUTO_FREE char *path = directory ? xasprintf("%s/%s", directory, name) : NULL;
	const int fd = path ? open_in_root(OWN_ROOT, path, false) : -1;
	struct stat status;

	if (fd < 0 || (fstat(fd, &status) == 0 && status.st_uid == geteuid()))
		return fd;
	close(fd);
	return -1;
}

static void close_directory(DIR **directory)
{
	if (*directory)
		closedir(*directory);
}

/* Counts every file, so that what a killed copy left behind is pruned too. */
static void measure_entry(const char *directory, struct cache_entry *entry)
{
	CLEANUP(close_directory) DIR *files = opendir(directory);
	struct stat status;

	entry->path = file__read_value("%s/" PATH_FILE, directory) ?: xstrdup("");
	if (stat(directory, &status) == 0)
		entry->used = stat__modified(&status);
	for (const struct dirent *file; files && (file = readdir(files));) {
		if (fstatat(dirfd(files), file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    S_ISREG(status.st_mode))
			entry->size += status.st_size;
	}
}

static int compare_by_use(const void *left_item, const void *right_item)
{
	const struct cache_entry *left = left_item, *right = right_item;

	return COMPARE(right->used, left->used) ?: strcmp(left->path, right->path);
}

struct error *cache__list(struct cache_entry_vector *entries)
{
	AUTO_FREE char *cache = cache_directory();

	if (!cache)
		return no_directory();

	CLEANUP(close_directory) DIR *names = opendir(cache);

	if (!names)
		return errno == ENOENT ? NULL : error__errno(errno, "cannot read '%s'", cache);
	for (const struct dirent *name; (name = readdir(names));) {
		struct cache_entry entry = {};

		if (!build_id__parse(name->d_name, &entry.id))
			continue;

		AUTO_FREE char *directory = xasprintf("%s/%s", cache, name->d_name);

		measure_entry(directory, &entry);
		vector__push(entries, entry);
	}
	vector__sort(entries, compare_by_use);
	return NULL;
}

static uint64_t total_of(const struct cache_entry_vector *entries)
{
	uint64_t total = 0;

	vector__for_each (entry, entries)
		total += entry->size;
	return total;
}

bool cache__has_room(uint64_t size)
{
	CLEANUP(cache_entry_vector__deinit) struct cache_entry_vector entries = {};
	AUTO_CLOSE const int fd = open_total(false);
	const uint64_t total = read_total(fd);
	uint64_t limit;
	OWNED(error) error = cache__limit(&limit)
				     ?: total == NO_TOTAL ? cache__list(&entries)
							  : NULL;

	return !error && size + (total == NO_TOTAL ? total_of(&entries) : total) <= limit;
}

struct error *cache__remove(const struct build_id *id)
{
	AUTO_FREE char *directory = entry_directory(id);

	if (!directory)
		return no_directory();
	TRY(check_owners(directory, false));

	CLEANUP(close_directory) DIR *files = opendir(directory);

	for (const struct dirent *file; files && (file = readdir(files));) {
		if (file->d_name[0] != '.')
			unlinkat(dirfd(files), file->d_name, 0);
	}
	if (rmdir(directory) < 0 && errno != ENOENT)
		return error__errno(errno, "cannot remove '%s'", directory);
	return NULL;
}

/* If there is more than 'limit', it leaves at most 'goal'. */
static struct error *prune(int total_fd, uint64_t limit, uint64_t goal,
			   struct cache_entry_vector *removed)
{
	CLEANUP(cache_entry_vector__deinit) struct cache_entry_vector entries = {};
	uint64_t total = 0, kept = 0;

	TRY(cache__list(&entries));
	goal = total_of(&entries) > limit ? goal : limit;
	vector__for_each (entry, &entries) {
		total += entry->size;
		if (total <= (entry == entries.items ? limit : goal)) {
			kept = total;
			continue;
		}
		TRY(cache__remove(&entry->id));
		if (removed) {
			vector__push(removed, *entry);
			entry->path = NULL;
		}
	}
	write_total(total_fd, kept);
	return NULL;
}

struct error *cache__prune(uint64_t limit, struct cache_entry_vector *removed)
{
	AUTO_CLOSE const int fd = open_total(false);

	return prune(fd, limit, limit, removed);
}

/* It makes some room, so that a full cache is not counted again for each new file. */
struct error *cache__trim(uint64_t limit)
{
	AUTO_CLOSE const int fd = open_total(limit > 0);

	return read_total(fd) <= limit ? NULL : prune(fd, limit, limit - limit / 10, NULL);
}
