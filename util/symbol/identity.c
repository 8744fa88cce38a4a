#include "util/symbol/identity.h"

#include "util/symbol/safe_open.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

_Static_assert(sizeof(struct file_identity) == 152, "part of the file format");
_Static_assert(sizeof(struct missed_identity) == 56, "part of the file format");
_Static_assert(sizeof(struct jit_identity) == 168, "part of the file format");

struct stored_build_id build_id__store(const struct build_id *id)
{
	struct stored_build_id stored = { .size = id->size };

	memcpy(stored.bytes, id->bytes, sizeof(stored.bytes));
	return stored;
}

struct build_id build_id__restore(const struct stored_build_id *stored)
{
	struct build_id id = { .size = MIN(stored->size, BUILD_ID_MAX_SIZE) };

	memcpy(id.bytes, stored->bytes, id.size);
	return id;
}

struct file_key file_key__of(const struct mmap_record *mmap)
{
	if (mmap->build_id.size)
		return (struct file_key){ .build_id = build_id__store(&mmap->build_id) };
	return (struct file_key){ .major = mmap->major,
				  .minor = mmap->minor,
				  .inode = mmap->inode,
				  .generation = mmap->inode_generation };
}

/* Devices are not compared: on btrfs and overlayfs, stat() shows another than the mapping does. */
bool file_key__matches_inode(const struct file_key *key, int fd)
{
	struct stat status;
	long generation = 0;

	if (fstat(fd, &status) < 0 || status.st_ino != key->inode)
		return false;
	return !key->generation || ioctl(fd, FS_IOC_GETVERSION, &generation) < 0 ||
	       (uint32_t)generation == (uint32_t)key->generation;
}

struct held_file held_file__of(int fd)
{
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return (struct held_file){};
	return (struct held_file){ getpid(), fd, status.st_dev, status.st_ino };
}

int held_file__open(const struct held_file *held)
{
	if (!held->pid)
		return -1;

	AUTO_FREE char *path = xasprintf("/proc/%d/fd/%d", held->pid, held->fd);
	AUTO_CLOSE const int handle = open(path, O_PATH | O_CLOEXEC);
	struct stat status;

	if (handle < 0 || fstat(handle, &status) < 0 || status.st_dev != held->device ||
	    status.st_ino != held->inode)
		return -1;
	return S_ISDIR(status.st_mode) ? fcntl(handle, F_DUPFD_CLOEXEC, 0) : reopen_regular(handle);
}

void identities__deinit(struct identities *identities)
{
	vector__for_each (versions, &identities->files)
		vector__deinit(versions);
	vector__deinit(&identities->files);
	intern_table__deinit(&identities->file_keys);
	intern_table__deinit(&identities->misses);
	id_map__deinit(&identities->jit_by_pid);
	vector__for_each (lives, &identities->jits)
		vector__deinit(lives);
	vector__deinit(&identities->jits);
}

static void add_file(struct identities *identities, const struct file_identity *file)
{
	const uint32_t id =
		intern_table__add(&identities->file_keys, &file->key, sizeof(file->key));

	vector__extend(&identities->files, id + 1);
	vector__push(&identities->files.items[id], *file);
}

/* How many of the items, which are in order, hold since that time or earlier. */
#define COUNT_BEGUN(items, count, time)                                                            \
	({                                                                                         \
		size_t low_ = 0, high_ = (count);                                                  \
		while (low_ < high_) {                                                             \
			const size_t middle_ = low_ + (high_ - low_) / 2;                          \
			if ((items)[middle_].since <= (time))                                      \
				low_ = middle_ + 1;                                                \
			else                                                                       \
				high_ = middle_;                                                   \
		}                                                                                  \
		low_;                                                                              \
	})

static void add_jit(struct identities *identities, struct cursor payload)
{
	struct jit_identity jit = {};

	memcpy(&jit, payload.at, MIN(cursor__left(&payload), sizeof(jit)));

	struct jit_identity *known =
		(struct jit_identity *)identities__jit(identities, jit.pid, jit.since);
	uint32_t index = id_map__get(&identities->jit_by_pid, (uint32_t)jit.pid);

	if (known && known->since == jit.since) {
		*known = jit;
		return;
	}
	if (index == ID_NONE) {
		index = identities->jits.count;
		id_map__set(&identities->jit_by_pid, (uint32_t)jit.pid, index);
		vector__append(&identities->jits);
	}
	vector__push(&identities->jits.items[index], jit);
}

bool identities__add(struct identities *identities, struct cursor payload)
{
	struct cursor start = payload;
	const uint32_t kind = cursor__u32(&start);
	struct file_identity file;

	if (kind == IDENTITY_FILE && cursor__left(&payload) >= sizeof(file))
		add_file(identities, memcpy(&file, payload.at, sizeof(file)));
	else if (kind == IDENTITY_JIT &&
		 cursor__left(&payload) >= offsetof(struct jit_identity, since))
		add_jit(identities, payload);
	else if (kind == IDENTITY_MISSED &&
		 cursor__left(&payload) >= sizeof(struct missed_identity))
		intern_table__add(&identities->misses, payload.at, sizeof(struct missed_identity));
	else
		return !start.overrun && (kind < IDENTITY_FILE || kind > IDENTITY_MISSED);
	return true;
}

size_t identities__versions(const struct identities *identities, const struct file_key *key,
			    const struct file_identity **versions)
{
	const uint32_t id = intern_table__find(&identities->file_keys, key, sizeof(*key));

	*versions = id == ID_NONE ? NULL : identities->files.items[id].items;
	return id == ID_NONE ? 0 : identities->files.items[id].count;
}

const struct file_identity *identities__file(const struct identities *identities,
					     const struct file_key *key, uint64_t time)
{
	static const struct file_identity unexamined = { IDENTITY_FILE };
	const struct file_identity *versions = NULL;
	const size_t count = identities__versions(identities, key, &versions);
	const size_t begun = COUNT_BEGUN(versions, count, time);

	return begun ? &versions[begun - 1] : count ? &unexamined : NULL;
}

const struct jit_identity *identities__jit(const struct identities *identities, int32_t pid,
					   uint64_t time)
{
	const uint32_t index = id_map__get(&identities->jit_by_pid, (uint32_t)pid);

	if (index == ID_NONE)
		return NULL;

	const struct jit_identity *lives = identities->jits.items[index].items;
	const size_t begun = COUNT_BEGUN(lives, identities->jits.items[index].count, time);

	return begun ? &lives[begun - 1] : NULL;
}

bool identities__has_miss(const struct identities *identities, const struct file_key *key,
			  enum miss miss)
{
	const struct missed_identity wanted = { IDENTITY_MISSED, miss, *key };

	return intern_table__find(&identities->misses, &wanted, sizeof(wanted)) != ID_NONE;
}
