#include "util/symbol/jit/jit_files.h"

#include "util/symbol/kernel/this_machine.h"
#include "util/symbol/safe_open.h"
#include "util/system/process.h"

#include <errno.h>
#include <fcntl.h>

/* In seconds. A JVM's map is dumped after the recording. */
enum { CLOCK_SLACK = 2, LATEST_DUMP = 3600 };

struct request {
	const struct dso_table *table;
	const struct jit_life *life;
	struct jit_identity identity;
	const char *path;
	bool is_map;
	bool still_runs;
	uint64_t successor_started; /* another process that has the pid now; or 0 */
};

struct jit_identity jit_life__identity(const struct jit_life *life)
{
	const struct jit_identity *recorded =
		identities__jit(&life->boot->identities, life->pid, life->last_mapping);
	AUTO_FREE char *process = xasprintf("/proc/%d", life->pid);
	struct stat status;

	if (recorded && recorded->since >= life->from)
		return *recorded;
	return (struct jit_identity){ .inner_pid = life->pid,
				      .owner = stat(process, &status) == 0 ? status.st_uid : 0 };
}

static void look_for_process(struct request *request)
{
	const uint64_t recorded = request->identity.started;
	const uint64_t ticks =
		recorded && recording__origin(request->life->boot->recording) == ORIGIN_HERE
			? process__start_ticks(request->life->pid)
			: 0;
	const uint64_t started = ticks ? start_ticks__to_wall(ticks) / NSEC_PER_SEC : 0;

	if (started > recorded + CLOCK_SLACK)
		request->successor_started = started;
	else
		request->still_runs = started + CLOCK_SLACK >= recorded && ticks &&
				      !request->life->until && !request->identity.final_modified;
}

/* Gives -1 if neither the process nor the recorder has the file. */
static int open_by_descriptor(const struct request *request)
{
	const struct jit_identity *identity = &request->identity;

	if (!request->is_map)
		return held_file__open(&identity->dump);

	AUTO_CLOSE const int root = request->still_runs && !request->table->options->symfs
					    ? process__open_root(identity->pid)
					    : -1;
	const int fd = root >= 0 ? open_in_root(root, request->path, false)
				 : held_file__open(&identity->map_copy);

	return fd >= 0 ? fd : held_file__open(&identity->map);
}

static struct error *open_by_path(const struct request *request, int *fd)
{
	const char *symfs = request->table->options->symfs, *path = request->path;
	AUTO_CLOSE const int directory =
		request->is_map ? held_file__open(&request->identity.map_directory) : -1;
	AUTO_FREE char *copy = symfs ? xasprintf("%s%s", symfs, path) : NULL;

	if (copy && (*fd = open_in_root(OWN_ROOT, copy, false)) >= 0)
		return NULL;
	if (recording__origin(request->life->boot->recording) == ORIGIN_ELSEWHERE)
		return error__new("it was recorded on another machine: copy its '%s' into a "
				  "directory for --symfs",
				  path);
	if (request->identity.has_own_root && directory < 0 && !request->still_runs)
		return error__new("its container is out of reach: record to a file, without -B");
	errno = ENOENT;
	if (directory >= 0)
		*fd = open_in_root(directory, basename(path), false);
	else if (!request->identity.has_own_root)
		*fd = open_in_root(OWN_ROOT, path, false);
	if (*fd < 0 && errno == ENOENT)
		return error__new("there is no '%s'", path);
	if (*fd < 0 && (errno == EINVAL || errno == ELOOP))
		return error__new("'%s' is not a regular file", path);
	return *fd < 0 ? error__errno(errno, "cannot open '%s'", path) : NULL;
}

/* Of a process that has gone, only the times can tell. */
static bool is_successors(const struct request *request, int fd, const struct stat *status)
{
	const struct jit_identity *identity = &request->identity;
	const int64_t recorded = request->life->recorded;
	const bool awaits_dump = request->is_map && (!identity->map.pid || identity->earlier_size);
	struct statx birth;

	if (request->is_map && identity->final_modified)
		return !jit_identity__is_final(identity, status);
	if (request->successor_started &&
	    (uint64_t)status->st_mtime + CLOCK_SLACK >= request->successor_started)
		return true;
	if (!recorded || request->still_runs)
		return false;

	const bool is_new = statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &birth) == 0 &&
			    birth.stx_mask & STATX_BTIME &&
			    birth.stx_btime.tv_sec > recorded + CLOCK_SLACK;

	return (is_new || (awaits_dump && identity->earlier_size)) &&
	       (!awaits_dump || status->st_mtime > recorded + LATEST_DUMP);
}

/* Anyone can leave a file in /tmp, and a pid comes round again. */
static struct error *check_trust(const struct request *request, int fd)
{
	const struct jit_identity *identity = &request->identity;
	const char *path = request->path;
	struct stat status;

	if (fstat(fd, &status) < 0)
		return error__errno(errno, "cannot examine '%s'", path);
	if (status.st_uid && status.st_uid != identity->owner && status.st_uid != geteuid())
		return error__new("'%s' belongs to uid %u, who is not known to own the process: "
				  "chown it if you trust it",
				  path, status.st_uid);
	if (request->is_map && request->life->is_superseded && !identity->final_modified)
		return error__new("'%s' was written by the next program with that pid", path);
	if (!identity->started || request->table->options->symfs)
		return NULL;
	if ((uint64_t)status.st_mtime + CLOCK_SLACK < identity->started)
		return error__new("'%s' was left by an earlier process", path);
	if (request->is_map && stat__modified(&status) <= identity->inherited_until)
		return error__new("'%s' was left by the last program with that pid", path);
	if (is_successors(request, fd, &status))
		return error__new(
			"'%s' was written later, perhaps by another process: vouch for it "
			"with '--symfs /'",
			path);
	return NULL;
}

struct error *jit_life__open(const struct jit_life *life, const struct dso_table *table,
			     const char *dump_path, int *fd)
{
	struct request request = { table, life, jit_life__identity(life), .is_map = !dump_path };
	AUTO_FREE char *map_path = jit_identity__map_path(&request.identity);

	request.path = dump_path ?: map_path;
	look_for_process(&request);
	*fd = open_by_descriptor(&request);
	if (*fd < 0)
		TRY(open_by_path(&request, fd));
	return check_trust(&request, *fd);
}
