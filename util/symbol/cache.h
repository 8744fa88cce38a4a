/*
 * The build-id cache: copies of binaries that outlive a rebuild, an upgrade or a container. Each
 * build-id has a directory under ~/.cache/perf-ng/build-id; when the whole exceeds its limit, those
 * used longest ago go. Several processes and threads may use it at once.
 */
#pragma once

#include "util/base/text.h"
#include "util/symbol/elf/elf_file.h"

/* If it is set, the cache lies there, and upstream's tools find its entries too. */
#define CACHE_VARIABLE "PERF_BUILDID_DIR"

enum cache_item { CACHE_BINARY, CACHE_DEBUG, CACHE_KALLSYMS, CACHE_ITEM_COUNT };

struct cache_entry {
	struct build_id id;
	char *path; /* where its file came from */
	uint64_t size;
	uint64_t used; /* nanoseconds since 1970 */
};

DEFINE_VECTOR(cache_entry_vector, struct cache_entry);
void cache_entry_vector__deinit(struct cache_entry_vector *entries);

/* Appends the paths at which our cache and upstream's ~/.debug would hold an item. */
void cache__locations(const struct build_id *id, enum cache_item item, struct text_list *paths);
/* From the first of those that has a file with that build-id; or NULL. */
struct elf_file *cache__open(const struct build_id *id, enum cache_item item);

/* In bytes: $PERF_BUILDID_CACHE_LIMIT, or 2 GiB. */
MUST_CHECK struct error *cache__limit(uint64_t *limit);
/* How many bytes of that may go to files that might never be needed. */
uint64_t cache__allowance(uint64_t limit);
/* Takes a file's size out of an allowance, if it fits. */
bool cache__spend(uint64_t *allowance, uint64_t size);

/* If the cache has the item, marks it as used now. */
bool cache__touch(const struct build_id *id, enum cache_item item);
/* A build replaces its output all the time, but a package's files seldom change, and never in
 * place. */
bool path__is_packaged(const char *path);

/* Neither prunes. 'path' is what the entry is listed as. */
MUST_CHECK struct error *cache__add_file(const struct elf_file *file, enum cache_item item,
					 const char *path);
MUST_CHECK struct error *cache__add_bytes(const struct build_id *id, enum cache_item item,
					  struct cursor bytes, const char *path);

/*
 * Any other file that belongs with a build-id, under a name of the caller's: a copy of 'file', or
 * of 'bytes' if that is NULL. Opening gives -1 unless the part is there and is this user's own.
 */
MUST_CHECK struct error *cache__add_part(const struct build_id *id, const char *name,
					 const struct elf_file *file, struct cursor bytes,
					 const char *path);
int cache__open_part(const struct build_id *id, const char *name);

/* Whether that many more bytes would stay within the limit. */
bool cache__has_room(uint64_t size);
/* Most recently used first. */
MUST_CHECK struct error *cache__list(struct cache_entry_vector *entries);
MUST_CHECK struct error *cache__remove(const struct build_id *id);
/* The same as the next, but it looks at the entries only if their running total is too large. */
MUST_CHECK struct error *cache__trim(uint64_t limit);
/* Removes entries until at most 'limit' bytes are left. 'removed' may be NULL. */
MUST_CHECK struct error *cache__prune(uint64_t limit, struct cache_entry_vector *removed);
