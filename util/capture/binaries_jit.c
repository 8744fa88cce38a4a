#include "util/capture/binaries_jit.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/symbol/placement.h"
#include "util/symbol/safe_open.h"

enum { START_TIME_FIELD = 22 };

/* A JIT maps code all the time; its map may come late, and its pid may come round again. */
#define LOOK_INTERVAL (100 * NSEC_PER_MSEC)

struct jit_process {
	struct jit_identity identity;
	uint64_t start_ticks;
	uint64_t looked_at;
	uint32_t told_in; /* the number of the output file that has this identity, or 0 */
};

void jit_processes__deinit(struct jit_processes *processes)
{
	id_map__deinit(&processes->index_by_pid);
	vector__deinit(&processes->all);
}

static bool shares_with_us(int32_t pid, const char *link)
{
	AUTO_FREE char *theirs_path = xasprintf("/proc/%d/%s", pid, link);
	AUTO_FREE char *ours_path = xasprintf("/proc/self/%s", link);
	struct stat theirs, ours;

	return stat(theirs_path, &theirs) < 0 || stat(ours_path, &ours) < 0 ||
	       (theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino);
}

/* In clock ticks since boot; 0 if the process has gone. */
static uint64_t read_start_ticks(int32_t pid)
{
	AUTO_FREE char *text = file__read_value("/proc/%d/stat", pid);
	const char *field = text ? strrchr(text, ')') : NULL;

	for (int number = 2; field && number < START_TIME_FIELD; number++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) : 0;
}

/* The last number of a line of /proc/PID/status. */
static uint64_t last_number(const char *status, const char *label, uint64_t otherwise)
{
	const char *line = strstr(status, label);
	const char *tab = line ? memrchr(line, '\t', strchrnul(line + 1, '\n') - line) : NULL;

	return tab ? strtoull(tab, NULL, 10) : otherwise;
}

static void describe(struct jit_process *process, int32_t pid, uint64_t start_ticks)
{
	AUTO_FREE char *status = file__read_value("/proc/%d/status", pid);
	const uint64_t boot = clock__read(CLOCK_REALTIME) - clock__read(CLOCK_BOOTTIME);
	const struct jit_identity before = process->identity;

	if (!status)
		return;
	if (process->start_ticks != start_ticks)
		process->identity = (struct jit_identity){
			.kind = IDENTITY_JIT,
			.pid = pid,
			.started = boot / NSEC_PER_SEC + start_ticks / sysconf(_SC_CLK_TCK),
		};
	process->start_ticks = start_ticks;
	process->identity.inner_pid = (int32_t)last_number(status, "\nNStgid:", pid);
	/* The last of the four uids is the one that owns new files. */
	process->identity.owner = last_number(status, "\nUid:", 0);
	process->identity.has_own_root |=
		!shares_with_us(pid, "ns/mnt") || !shares_with_us(pid, "root");
	if (memcmp(&before, &process->identity, sizeof(before)) != 0)
		process->told_in = 0;
}

static void hold(struct jit_process *process, struct holder *holder, struct held_file *held, int fd)
{
	if (fd < 0)
		return;
	*held = holder__keep(
		holder, process->identity.has_own_root ? POOL_UNREACHABLE : POOL_REACHABLE, fd);
	process->told_in = 0;
}

static void hold_files(struct jit_process *process, struct holder *holder, const char *dump_path)
{
	struct jit_identity *identity = &process->identity;
	AUTO_CLOSE const int root = process__open_root(identity->pid);
	AUTO_FREE char *map_path = xasprintf("/tmp/perf-%d.map", identity->inner_pid);

	if (root < 0)
		return;
	if (!identity->map.pid)
		hold(process, holder, &identity->map, open_in_root(root, map_path, false));
	/* Some runtimes write their map only as they exit. */
	if (!identity->map.pid && !identity->map_directory.pid && identity->has_own_root)
		hold(process, holder, &identity->map_directory, directory_in_root(root, "/tmp"));
	if (dump_path && !identity->dump.pid)
		hold(process, holder, &identity->dump, open_in_root(root, dump_path, false));
}

static struct jit_process *find(const struct jit_processes *processes, int32_t pid)
{
	const uint32_t index = id_map__get(&processes->index_by_pid, (uint32_t)pid);

	return index == ID_NONE ? NULL : &processes->all.items[index];
}

void jit_processes__open(struct jit_processes *processes, struct holder *holder,
			 const struct mmap_record *mmap)
{
	struct jit_process *process = find(processes, mmap->pid);
	const bool is_dump = mmap_record__is_jitdump(mmap);

	if (process && !is_dump && clock__now() - process->looked_at < LOOK_INTERVAL)
		return;

	const uint64_t start_ticks = read_start_ticks(mmap->pid);

	if (!start_ticks)
		return;
	if (!process) {
		id_map__set(&processes->index_by_pid, (uint32_t)mmap->pid, processes->all.count);
		process = vector__append(&processes->all);
	}
	process->looked_at = clock__now();
	describe(process, mmap->pid, start_ticks);
	hold_files(process, holder, is_dump ? mmap->path : NULL);
}

void jit_processes__identify(struct jit_processes *processes, const struct mmap_record *mmap,
			     uint32_t file_number, struct output *records)
{
	struct jit_process *process = find(processes, mmap->pid);

	if (!process || !process->identity.kind || process->told_in == file_number)
		return;
	process->told_in = file_number;
	private_record__append(records, PRIVATE_FILE_IDENTITY, 0, &process->identity,
			       sizeof(process->identity));
}
