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
	vector__for_each (file, &identities->files)
		vector__deinit(&file->versions);
	vector__deinit(&identities->files);
	intern_table__deinit(&identities->file_keys);
	intern_table__deinit(&identities->misses);
	id_map__deinit(&identities->jit_by_pid);
	vector__for_each (jit, &identities->jits)
		vector__deinit(&jit->lives);
	vector__deinit(&identities->jits);
}

static struct file_history *find_file(const struct identities *identities,
				      const struct file_key *key)
{
	const uint32_t id = intern_table__find(&identities->file_keys, key, sizeof(*key));

	return id == ID_NONE ? NULL : &identities->files.items[id];
}

static struct pid_history *find_pid(const struct identities *identities, int32_t pid)
{
	const uint32_t index = id_map__get(&identities->jit_by_pid, (uint32_t)pid);

	return index == ID_NONE ? NULL : &identities->jits.items[index];
}

static struct file_history *add_history(struct identities *identities, const struct file_key *key)
{
	const uint32_t id = intern_table__add(&identities->file_keys, key, sizeof(*key));

	vector__extend(&identities->files, id + 1);
	return &identities->files.items[id];
}

static struct pid_history *add_pid(struct identities *identities, int32_t pid)
{
	if (!find_pid(identities, pid)) {
		id_map__set(&identities->jit_by_pid, (uint32_t)pid, identities->jits.count);
		vector__append(&identities->jits);
	}
	return find_pid(identities, pid);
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

/* A later recording may know less of the past, and then its word holds. */
static void add_file(struct identities *identities, const struct file_identity *file)
{
	struct file_history *history = add_history(identities, &file->key);

	history->needed_at = identities->now;
	if (history->versions.count &&
	    memcmp(vector__last(&history->versions), file, sizeof(*file)) == 0)
		return;
	history->versions.count =
		COUNT_BEGUN(history->versions.items, history->versions.count, file->since);
	/* Of one that runs again and again, only the descriptors differ. */
	if (history->versions.count && memcmp(vector__last(&history->versions), file,
					      offsetof(struct file_identity, binary)) == 0)
		history->versions.count--;
	vector__push(&history->versions, *file);
}

static void add_jit(struct identities *identities, struct cursor payload)
{
	struct jit_identity jit = {};

	memcpy(&jit, payload.at, MIN(cursor__left(&payload), sizeof(jit)));

	struct pid_history *history = add_pid(identities, jit.pid);
	const size_t begun = COUNT_BEGUN(history->lives.items, history->lives.count, jit.since);

	history->needed_at = identities->now;
	if (begun && history->lives.items[begun - 1].since == jit.since) {
		if (jit.final_modified || !history->lives.items[begun - 1].final_modified)
			history->lives.items[begun - 1] = jit;
		return;
	}
	history->lives.count = begun;
	vector__push(&history->lives, jit);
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

bool identities__have(const struct identities *identities, struct cursor payload)
{
	struct file_identity file;

	if (cursor__left(&payload) < sizeof(file))
		return false;
	memcpy(&file, payload.at, sizeof(file));

	const struct file_history *history = find_file(identities, &file.key);

	return history && memcmp(vector__last(&history->versions), &file, sizeof(file)) == 0;
}

void identities__need_file(struct identities *identities, const struct file_key *key)
{
	struct file_history *history = find_file(identities, key);

	if (history)
		history->needed_at = identities->now;
}

void identities__need_jit(struct identities *identities, int32_t pid)
{
	struct pid_history *history = find_pid(identities, pid);

	if (history)
		history->needed_at = identities->now;
}

void identities__forget_unneeded(struct identities *identities)
{
	const uint64_t since = identities->now - MIN(identities->now, 2 * IDENTITY_LIFETIME);
	struct identities kept = { .now = identities->now };

	vector__for_each (file, &identities->files) {
		if (file->needed_at < since)
			continue;
		*add_history(&kept, &file->versions.items[0].key) = *file;
		*file = (struct file_history){};
	}
	vector__for_each (jit, &identities->jits) {
		if (jit->needed_at < since)
			continue;
		*add_pid(&kept, jit->lives.items[0].pid) = *jit;
		*jit = (struct pid_history){};
	}
	identities__deinit(identities);
	*identities = kept;
}

size_t identities__versions(const struct identities *identities, const struct file_key *key,
			    const struct file_identity **versions)
{
	const struct file_history *history = find_file(identities, key);

	*versions = history ? history->versions.items : NULL;
	return history ? history->versions.count : 0;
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
	const struct pid_history *history = find_pid(identities, pid);
	const size_t begun =
		history ? COUNT_BEGUN(history->lives.items, history->lives.count, time) : 0;

	return begun ? &history->lives.items[begun - 1] : NULL;
}

bool identities__has_miss(const struct identities *identities, const struct file_key *key,
			  enum miss miss)
{
	const struct missed_identity wanted = { IDENTITY_MISSED, miss, *key };

	return intern_table__find(&identities->misses, &wanted, sizeof(wanted)) != ID_NONE;
}
