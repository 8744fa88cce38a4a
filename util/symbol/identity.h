/*
 * What the recorder learns about mapped files while their processes live: the payloads of
 * PRIVATE_FILE_IDENTITY records. These are on-disk layouts, without padding; they may only grow.
 */
#pragma once

#include "util/base/intern.h"
#include "util/data/record.h"

#include <sys/stat.h>

enum identity_kind { IDENTITY_FILE = 1, IDENTITY_JIT = 2, IDENTITY_MISSED = 3 };

struct stored_build_id {
	uint8_t bytes[BUILD_ID_MAX_SIZE];
	uint32_t size;
};

/* How a mapping record names its file: by build-id, or else by device and inode. */
struct file_key {
	struct stored_build_id build_id;
	uint32_t major, minor;
	uint64_t inode, generation;
};

/* A descriptor that the recorder holds, so that others can reach a file that has no path. */
struct held_file {
	int32_t pid; /* 0 if there is none */
	int32_t fd;
	uint64_t device, inode;
};

struct file_identity {
	uint32_t kind;
	uint32_t digest; /* file__digest() of a file without a build-id; otherwise 0 */
	uint64_t since; /* an earlier mapping with the same key held other contents */
	struct file_key key;
	struct stored_build_id build_id;
	uint64_t size; /* 0 if the file was overwritten before it could be examined */
	uint64_t modified; /* nanoseconds since 1970 */
	struct held_file binary, debug;
};

enum miss { MISS_NONE, MISS_GONE = 1, MISS_DENIED = 2 };

/* A file that was not at its path, and why the recorder could not ask its process for it. */
struct missed_identity {
	uint32_t kind;
	uint32_t miss;
	struct file_key key;
};

/* Of one life of a pid, from a fork or an exec on. Replaces one with the same pid and 'since'. */
struct jit_identity {
	uint32_t kind;
	int32_t pid;
	int32_t inner_pid; /* in its own pid namespace */
	uint32_t owner;
	uint32_t has_own_root; /* its paths may mean other files to us */
	uint32_t earlier_digest;
	uint64_t started; /* seconds since 1970 */
	struct held_file map_directory, map, dump;
	uint64_t since; /* the time of its first mapping in this recording */
	uint64_t earlier_size; /* of a map that was written and closed before the recording, or 0 */
	uint64_t final_size,
		final_modified; /* of the map as the life ended; 0, or 1 if it is lost */
	struct held_file map_copy; /* made then */
	uint64_t inherited_until; /* a map that is no newer is that of the life before; or 0 */
};

struct stored_build_id build_id__store(const struct build_id *id);
struct build_id build_id__restore(const struct stored_build_id *stored);
struct file_key file_key__of(const struct mmap_record *mmap);

static inline uint64_t stat__modified(const struct stat *status)
{
	return status->st_mtim.tv_sec * NSEC_PER_SEC + status->st_mtim.tv_nsec;
}

/* As its process spells it. To be freed. */
static inline char *jit_identity__map_path(const struct jit_identity *identity)
{
	return xasprintf("/tmp/perf-%d.map", identity->inner_pid);
}

/* Whether a file is the map as the life left it. */
static inline bool jit_identity__is_final(const struct jit_identity *identity,
					  const struct stat *status)
{
	return (uint64_t)status->st_size == identity->final_size &&
	       stat__modified(status) == identity->final_modified;
}

/* Whether an open file has the inode of a key, and not just its number again. */
bool file_key__matches_inode(const struct file_key *key, int fd);

struct held_file held_file__of(int fd);
/* A new descriptor of that file or directory; -1 if the recorder no longer holds it. */
int held_file__open(const struct held_file *held);

/*
 * The recorder tells an identity again before a mapping if it has written none of that file for so
 * long. So a live reader may forget one that it has not needed for longer.
 */
#define IDENTITY_LIFETIME (10 * NSEC_PER_SEC)

struct file_history {
	VECTOR(struct file_identity) versions; /* in order of time */
	uint64_t needed_at;
};

struct pid_history {
	VECTOR(struct jit_identity) lives; /* in order of time */
	uint64_t needed_at;
};

/* All that a reader has seen of one boot. A zeroed table is empty. */
struct identities {
	struct intern_table file_keys;
	VECTOR(struct file_history) files; /* by the id of the key */
	struct intern_table misses; /* whole payloads */
	struct id_map jit_by_pid;
	VECTOR(struct pid_history) jits;
	uint64_t now; /* the time of the latest mapping */
};

void identities__deinit(struct identities *identities);
/* False if the payload is malformed. */
bool identities__add(struct identities *identities, struct cursor payload);
/* Whether adding it would change nothing. */
bool identities__have(const struct identities *identities, struct cursor payload);
/* Both keep what is known of a file, or of a pid, from being forgotten for a while. */
void identities__need_file(struct identities *identities, const struct file_key *key);
void identities__need_jit(struct identities *identities, int32_t pid);
void identities__forget_unneeded(struct identities *identities);
/* Both give NULL, or a pointer that is valid until the next is added. */
const struct file_identity *identities__file(const struct identities *identities,
					     const struct file_key *key, uint64_t time);
const struct jit_identity *identities__jit(const struct identities *identities, int32_t pid,
					   uint64_t time);
/* Every version of a file. Returns how many there are. */
size_t identities__versions(const struct identities *identities, const struct file_key *key,
			    const struct file_identity **versions);
bool identities__has_miss(const struct identities *identities, const struct file_key *key,
			  enum miss miss);
