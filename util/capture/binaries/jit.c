#include "util/capture/binaries/jit.h"

#include "util/base/file.h"
#include "util/symbol/placement.h"
#include "util/symbol/safe_open.h"
#include "util/system/process.h"
#include "util/system/thread_map.h"

#include <fcntl.h>

enum { LARGEST_NEEDLESS_COPY = 8 << 20, FIRST_DESCRIPTORS = 256, LOST = 1 };

/* A JIT maps code all the time, and its map may come late. */
#define LOOK_INTERVAL (100 * NSEC_PER_MSEC)
/* The time of a file lags by up to a tick. */
#define LONGEST_TICK (10 * NSEC_PER_MSEC)
/* A live reader gets the last samples of a life a little after it has ended. */
#define LINGERING (500 * NSEC_PER_MSEC)
#define UNKNOWN UINT64_MAX

struct jit_process {
	struct jit_identity identity, told; /* in the current file; or zero */
	uint64_t start_ticks;
	uint64_t looked_at;
	uint64_t from, until; /* the times of its mappings lie between */
	uint64_t last_exit; /* of a thread, once the first thread has ended; or 0 */
	uint32_t earlier; /* the life of the pid before it, or ID_NONE */
	uint64_t sealed_at; /* by clock__now(); or 0 */
	struct held_file original_dump; /* from then on */
	bool has_let_go;
};

void jit_processes__init(struct jit_processes *processes, struct descriptor_budget *budget,
			 const struct record_clock *clock)
{
	*processes = (struct jit_processes){ budget, clock, clock__read(CLOCK_REALTIME) };
}

enum { FILES_OF_IDENTITY = 4 };

static struct held_file *file_of(struct jit_identity *identity, size_t index)
{
	struct held_file *files[FILES_OF_IDENTITY] = { &identity->map_directory, &identity->map,
						       &identity->dump, &identity->map_copy };

	return files[index];
}

/* With 'needed', moves the descriptors there instead. */
static void release_files(struct jit_processes *processes, struct jit_process *life,
			  struct held_files *needed)
{
	descriptor_budget__release(processes->budget, &life->original_dump);
	for (size_t i = 0; i < FILES_OF_IDENTITY; i++) {
		if (needed && file_of(&life->identity, i)->pid)
			vector__push(needed, *file_of(&life->identity, i));
		else
			descriptor_budget__release(processes->budget, file_of(&life->identity, i));
	}
}

void jit_processes__deinit(struct jit_processes *processes)
{
	vector__for_each (life, &processes->lives)
		release_files(processes, life, NULL);
	vector__for_each (copy, &processes->copies)
		descriptor_budget__release(processes->budget, copy);
	vector__deinit(&processes->copies);
	id_map__deinit(&processes->latest_by_pid);
	vector__deinit(&processes->ending);
	vector__deinit(&processes->lives);
}

static bool shares_with_us(int32_t pid, const char *link)
{
	AUTO_FREE char *theirs_path = xasprintf("/proc/%d/%s", pid, link);
	AUTO_FREE char *ours_path = xasprintf("/proc/self/%s", link);
	struct stat theirs, ours;

	return stat(theirs_path, &theirs) < 0 || stat(ours_path, &ours) < 0 ||
	       (theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino);
}

/* The last number of a line of /proc/PID/status. */
static uint64_t last_number(const char *status, const char *label, uint64_t otherwise)
{
	const char *line = strstr(status, label);
	const char *tab = line ? memrchr(line, '\t', strchrnul(line + 1, '\n') - line) : NULL;

	return tab ? strtoull(tab, NULL, 10) : otherwise;
}

static void describe(struct jit_identity *identity)
{
	const int32_t pid = identity->pid;
	AUTO_FREE char *status = file__read_value("/proc/%d/status", pid);

	if (!status)
		return;
	identity->inner_pid = (int32_t)last_number(status, "\nNStgid:", pid);
	/* The last of the four uids is the one that owns new files. */
	identity->owner = last_number(status, "\nUid:", 0);
	identity->has_own_root |= !shares_with_us(pid, "ns/mnt") || !shares_with_us(pid, "root");
}

static bool is_held_as(const struct held_file *held, const struct stat *status)
{
	return held->pid && held->device == status->st_dev && held->inode == status->st_ino;
}

/* Takes over a descriptor, which may be -1. */
static void hold(struct jit_processes *processes, struct held_file *held, int fd)
{
	struct stat status;

	if (fd < 0)
		return;
	if (fstat(fd, &status) == 0 && is_held_as(held, &status)) {
		close(fd);
		return;
	}
	descriptor_budget__release(processes->budget, held);
	*held = descriptor_budget__hold(processes->budget, fd);
}

/* A runtime that has its map open keeps it up to date. It opens it early. */
static bool keeps_open(int32_t pid, const struct held_file *map)
{
	for (int fd = 0; fd < FIRST_DESCRIPTORS; fd++) {
		AUTO_FREE char *link = xasprintf("/proc/%d/fd/%d", pid, fd);
		char target[PATH_MAX] = "";
		struct stat status;

		if (readlink(link, target, sizeof(target) - 1) > 0 &&
		    text__ends_with(target, ".map") && stat(link, &status) == 0 &&
		    is_held_as(map, &status))
			return true;
	}
	return false;
}

static void note_earlier_map(const struct jit_processes *processes, struct jit_process *life)
{
	struct jit_identity *identity = &life->identity;
	struct stat status;

	if (!held_file__status(&identity->map, &status) ||
	    stat__modified(&status) + LONGEST_TICK >= processes->began ||
	    stat__modified(&status) + LONGEST_TICK < start_ticks__to_wall(life->start_ticks) ||
	    keeps_open(identity->pid, &identity->map))
		return;
	identity->earlier_size = status.st_size;
	identity->earlier_digest = file__digest(identity->map.fd, 0, status.st_size);
}

static void hold_files(struct jit_processes *processes, struct jit_process *life,
		       const char *dump_path)
{
	struct jit_identity *identity = &life->identity;
	AUTO_CLOSE const int root = process__open_root(identity->pid);
	AUTO_FREE char *map_path = jit_identity__map_path(identity);

	if (root < 0)
		return;
	hold(processes, &identity->map, open_in_root(root, map_path, false));
	if (!life->looked_at)
		note_earlier_map(processes, life);
	/* Some runtimes write their map only as they exit. */
	if ((!identity->map.pid || identity->earlier_size) && identity->has_own_root)
		hold(processes, &identity->map_directory, directory_in_root(root, "/tmp"));
	if (dump_path && !identity->dump.pid)
		hold(processes, &identity->dump, open_in_root(root, dump_path, false));
}

/* Without the process. */
static int open_last_map(const struct jit_identity *identity)
{
	AUTO_FREE char *path = jit_identity__map_path(identity);
	AUTO_CLOSE const int directory = held_file__duplicate(&identity->map_directory);

	if (directory >= 0)
		return open_in_root(directory, basename(path), false);
	return identity->has_own_root ? -1 : open_in_root(OWN_ROOT, path, false);
}

/* A large file that a path leads to is likely to stay there. Readers judge a copy as the original.
 */
static struct held_file copy_file(struct jit_processes *processes,
				  const struct jit_identity *identity, const struct held_file *file)
{
	struct stat status;

	if (!held_file__status(file, &status) ||
	    (status.st_size > LARGEST_NEEDLESS_COPY && status.st_nlink && !identity->has_own_root))
		return (struct held_file){};

	AUTO_FCLOSE FILE *stream = tmpfile();
	const int copy = stream ? fileno(stream) : -1;

	if (copy < 0 || file__copy(file->fd, status.st_size, copy) != 0 ||
	    futimens(copy, (struct timespec[]){ status.st_atim, status.st_mtim }) < 0 ||
	    fchown(copy, status.st_uid, (gid_t)-1) < 0)
		return (struct held_file){};
	return descriptor_budget__hold(processes->budget, fcntl(copy, F_DUPFD_CLOEXEC, 0));
}

static bool has_final_map(const struct jit_identity *identity)
{
	struct stat status;

	return held_file__status(&identity->map, &status) &&
	       jit_identity__is_final(identity, &status);
}

static void copy_map(struct jit_processes *processes, struct jit_identity *identity)
{
	if (identity->map_copy.pid || !has_final_map(identity))
		return;
	identity->map_copy = copy_file(processes, identity, &identity->map);
	if (!has_final_map(identity))
		descriptor_budget__release(processes->budget, &identity->map_copy);
}

/* Notes the map as the life left it, unless the next life may have written to it already. */
static void seal(struct jit_processes *processes, struct jit_process *life, uint64_t end)
{
	struct jit_identity *identity = &life->identity;
	const uint64_t ticks = process__start_ticks(identity->pid);
	const bool has_successor = !life->last_exit || (ticks && ticks != life->start_ticks);
	const uint64_t last_write =
		record_clock__to_wall(processes->clock, life->last_exit ?: end) -
		(has_successor ? LONGEST_TICK : 0);
	struct stat status;

	if (life->has_let_go)
		return;
	if (!life->sealed_at) {
		life->sealed_at = clock__now();
		life->original_dump = identity->dump;
		identity->dump = copy_file(processes, identity, &life->original_dump);
	}
	if (!identity->final_modified) {
		const int fd = open_last_map(identity);

		if (fd >= 0 && fstat(fd, &status) == 0 && stat__modified(&status) <= last_write)
			hold(processes, &identity->map, fd);
		else if (fd >= 0)
			close(fd);
		if (!held_file__status(&identity->map, &status))
			return;
		if (status.st_nlink && stat__modified(&status) > last_write) {
			identity->final_modified = life->last_exit ? LOST : 0;
			return;
		}
		identity->final_size = status.st_size;
		identity->final_modified = stat__modified(&status);
	}
	copy_map(processes, identity);
}

static bool has_ended(const struct jit_process *life)
{
	struct thread_status status;

	return life->until != UNKNOWN ||
	       (life->last_exit &&
		(!thread_status__read(&status, life->identity.pid) || status.thread_count <= 1 ||
		 process__start_ticks(life->identity.pid) != life->start_ticks));
}

static struct jit_process *life_at(const struct jit_processes *processes, uint32_t index)
{
	return index == ID_NONE ? NULL : &processes->lives.items[index];
}

static struct jit_process *latest_life(const struct jit_processes *processes, int32_t pid)
{
	return life_at(processes, id_map__get(&processes->latest_by_pid, (uint32_t)pid));
}

/* A mapping that was read from /proc has the time 0, and belongs to the life that goes on. */
static struct jit_process *life_of(const struct jit_processes *processes,
				   const struct mmap_record *mmap)
{
	const uint64_t time = mmap->time ?: UNKNOWN - 1;
	struct jit_process *life = latest_life(processes, mmap->pid);

	while (life && time < life->from)
		life = life_at(processes, life->earlier);
	return life && time < life->until ? life : NULL;
}

void jit_processes__note_new_life(struct jit_processes *processes, int32_t pid, uint64_t time)
{
	struct jit_process *life = latest_life(processes, pid);

	/* The records of different CPUs arrive in any order. */
	if (!life || time <= life->from || life->until != UNKNOWN)
		return;
	life->until = time;
	seal(processes, life, time);
}

void jit_processes__note_exit(struct jit_processes *processes, int32_t pid, int32_t tid,
			      uint64_t time)
{
	struct jit_process *life = latest_life(processes, pid);

	if (!life || time < life->from || time >= life->until || (tid != pid && !life->last_exit))
		return;
	if (!life->last_exit)
		vector__push(&processes->ending, life - processes->lives.items);
	life->last_exit = MAX(life->last_exit, time);
}

/* The other threads of a process may take a moment longer than the first, or else go on. */
void jit_processes__seal_ended(struct jit_processes *processes)
{
	size_t kept = 0;

	vector__for_each (index, &processes->ending) {
		struct jit_process *life = life_at(processes, *index);

		if (has_ended(life))
			seal(processes, life, life->last_exit);
		else if (clock__read(CLOCK_REALTIME) <
			 record_clock__to_wall(processes->clock, life->last_exit) + NSEC_PER_SEC)
			processes->ending.items[kept++] = *index;
	}
	processes->ending.count = kept;
}

static uint64_t last_write_before(const struct jit_processes *processes,
				  const struct jit_process *earlier)
{
	if (!earlier || earlier->until == UNKNOWN)
		return 0;
	return MAX(earlier->identity.final_modified,
		   record_clock__to_wall(processes->clock, earlier->until) - LONGEST_TICK);
}

static void add_life(struct jit_processes *processes, struct jit_process life)
{
	life.earlier = id_map__get(&processes->latest_by_pid, (uint32_t)life.identity.pid);
	id_map__set(&processes->latest_by_pid, (uint32_t)life.identity.pid, processes->lives.count);
	vector__push(&processes->lives, life);
}

void jit_processes__open(struct jit_processes *processes, const struct mmap_record *mmap)
{
	struct jit_process *life = life_of(processes, mmap);
	const struct jit_process *latest = latest_life(processes, mmap->pid);
	const bool is_dump = mmap_record__is_jitdump(mmap);

	if (life ? life->sealed_at || (!is_dump && clock__now() - life->looked_at < LOOK_INTERVAL)
		 : latest && mmap->time && mmap->time < latest->from)
		return;

	const uint64_t ticks = process__start_ticks(mmap->pid);
	const uint64_t started = start_ticks__to_wall(ticks);

	if (!ticks || (mmap->time && started > record_clock__to_wall(processes->clock, mmap->time)))
		return;
	if (!life || life->start_ticks != ticks) {
		const uint64_t inherited_until = last_write_before(processes, latest);

		jit_processes__note_new_life(processes, mmap->pid, mmap->time ?: 1);
		add_life(processes,
			 (struct jit_process){ .identity = { IDENTITY_JIT, mmap->pid, mmap->pid,
							     .started = started / NSEC_PER_SEC,
							     .inherited_until = inherited_until },
					       .start_ticks = ticks,
					       .from = mmap->time,
					       .until = UNKNOWN });
		life = vector__last(&processes->lives);
	}
	describe(&life->identity);
	hold_files(processes, life, is_dump ? mmap->path : NULL);
	life->looked_at = clock__now();
}

static void tell_news(struct jit_process *life, struct output *records)
{
	if (memcmp(&life->told, &life->identity, sizeof(life->told)) != 0)
		private_record__append(records, PRIVATE_FILE_IDENTITY, 0, &life->identity,
				       sizeof(life->identity));
	life->told = life->identity;
}

void jit_processes__identify(struct jit_processes *processes, const struct mmap_record *mmap,
			     struct output *records)
{
	struct jit_process *life = life_of(processes, mmap);

	if (!life)
		return;
	if (!life->told.kind)
		life->identity.since = mmap->time;
	tell_news(life, records);
}

void jit_processes__let_go(struct jit_processes *processes, struct output *records)
{
	vector__for_each (life, &processes->lives) {
		if (!life->sealed_at || life->has_let_go)
			continue;
		if (records && life->told.kind)
			tell_news(life, records);
		if (clock__now() - life->sealed_at < LINGERING)
			continue;
		descriptor_budget__release(processes->budget, &life->original_dump);
		descriptor_budget__release(processes->budget, &life->identity.map);
		descriptor_budget__release(processes->budget, &life->identity.map_directory);
		life->has_let_go = true;
	}
}

DEFINE_VECTOR(jit_lives, struct jit_process);

/* To add those again that are to stay. */
static struct jit_lives take_lives(struct jit_processes *processes)
{
	const struct jit_lives lives = { processes->lives.items, processes->lives.count };

	processes->lives = (typeof(processes->lives)){};
	processes->ending.count = 0;
	id_map__deinit(&processes->latest_by_pid);
	return lives;
}

static void keep_life(struct jit_processes *processes, const struct jit_process *life)
{
	if (life->last_exit && !life->sealed_at)
		vector__push(&processes->ending, processes->lives.count);
	add_life(processes, *life);
}

/* After an exec, the next life of the process must not take this one's map for its own. */
static bool may_forget(const struct jit_process *life, uint64_t passed)
{
	return life->has_let_go && life->sealed_at + 4 * LINGERING < passed &&
	       process__start_ticks(life->identity.pid) != life->start_ticks;
}

void jit_processes__forget_ended(struct jit_processes *processes, uint64_t passed)
{
	AUTO_VECTOR struct jit_lives lives = take_lives(processes);
	const uint64_t now = record_clock__from_wall(processes->clock, clock__read(CLOCK_REALTIME));

	vector__for_each (life, &lives) {
		/* Its exit record is lost, or is about to come. */
		if (!life->last_exit && !life->sealed_at && task__is_gone(life->identity.pid))
			life->last_exit = now;
		if (!may_forget(life, passed))
			keep_life(processes, life);
		else
			release_files(processes, life,
				      processes->is_read_back && life->told.kind
					      ? &processes->copies
					      : NULL);
	}
}

/* A life may end, and its files be closed, while the output file is read back. */
static void tell_with_own_files(struct jit_processes *processes, const struct jit_process *life,
				struct output *records, struct held_files *needed)
{
	struct jit_process shared = *life;

	for (size_t i = 0; i < FILES_OF_IDENTITY; i++) {
		struct held_file *file = file_of(&shared.identity, i);

		*file = descriptor_budget__share(processes->budget, file);
		vector__push(needed, *file);
	}
	tell_news(&shared, records);
}

void jit_processes__end_file(struct jit_processes *processes, struct output *records,
			     struct held_files *needed)
{
	if (needed) {
		*needed = processes->copies;
		processes->copies = (struct held_files){};
	}
	vector__for_each (life, &processes->lives) {
		if (life->last_exit && has_ended(life))
			seal(processes, life, life->last_exit);
		if (life->told.kind && needed)
			tell_with_own_files(processes, life, records, needed);
		else if (life->told.kind)
			tell_news(life, records);
		life->told = (struct jit_identity){};
	}
}
