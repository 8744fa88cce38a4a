#include "util/symbol/jit.h"

#include "util/base/clock.h"
#include "util/symbol/jit_map.h"
#include "util/symbol/jitdump.h"
#include "util/symbol/placement.h"
#include "util/symbol/safe_open.h"
#include "util/symbol/this_machine.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

enum { PIECE_SIZE = 256 * 1024, MAX_MAP_SIZE = 512 << 20, CLOCK_SLACK = 2 /* seconds */ };

#define REREAD_INTERVAL (50 * NSEC_PER_MSEC)

struct jit {
	struct dso_table *table;
	struct dso_entry *entry;
	struct range_map symbols, twins;
	struct jit_history history;
	bool history_is_embedded;
	uint64_t read_at; /* 0 before the first reading */
	uint64_t map_inode, map_position, bad_lines;
	char *dump_path;
	struct jitdump dump;
};

struct jit *jit__new(struct dso_table *table, struct dso_entry *entry,
		     const struct embedded_dso *embedded)
{
	struct jit *jit = xcalloc(1, sizeof(*jit));

	*jit = (struct jit){ table, entry, .history_is_embedded = embedded };
	if (embedded)
		jit_history__load(&jit->history, embedded->history);
	entry->dso.is_versioned = table->options->live || jit->history.lives.count;
	return jit;
}

void jit__delete(struct jit *jit)
{
	if (!jit)
		return;
	range_map__deinit(&jit->symbols);
	range_map__deinit(&jit->twins);
	jit_history__deinit(&jit->history);
	jitdump__deinit(&jit->dump);
	free(jit->dump_path);
	free(jit);
}

void jit__set_dump_path(struct jit *jit, const char *path)
{
	if (!jit->dump_path)
		jit->dump_path = xstrdup(path);
	jit->entry->dso.is_versioned |= !jit->history_is_embedded;
}

/* Where the recorder left no word, the process is taken to have shared our view of things. */
static struct jit_identity identity_of(const struct jit *jit)
{
	const int32_t pid = jit->entry->key.variant;
	const struct jit_identity *recorded = identities__jit(&jit->table->identities, pid);
	AUTO_FREE char *process = xasprintf("/proc/%d", pid);
	struct stat status;

	if (recorded)
		return *recorded;
	return (struct jit_identity){ .inner_pid = pid,
				      .owner = stat(process, &status) == 0 ? status.st_uid : 0 };
}

static struct error *open_by_path(const struct jit *jit, const struct jit_identity *identity,
				  const char *path, int *fd)
{
	const char *symfs = jit->table->options->symfs;
	AUTO_CLOSE const int directory =
		path == jit->dump_path ? -1 : held_file__open(&identity->map_directory);
	AUTO_FREE char *copy = symfs ? xasprintf("%s%s", symfs, path) : NULL;

	if (copy && (*fd = open_in_root(OWN_ROOT, copy, false)) >= 0)
		return NULL;
	if (recording__origin(jit->table->recording) == ORIGIN_ELSEWHERE)
		return error__new("it was recorded on another machine: copy its '%s' into a "
				  "directory for --symfs",
				  path);
	if (identity->has_own_root && directory < 0)
		return error__new("its container is out of reach: record to a file, without -B");
	*fd = directory >= 0 ? open_in_root(directory, basename(path), false)
			     : open_in_root(OWN_ROOT, path, false);
	if (*fd < 0 && errno == ENOENT)
		return error__new("there is no '%s': have the runtime write one, as "
				  "'node --perf-basic-prof' or 'python -X perf' do",
				  path);
	if (*fd < 0 && (errno == EINVAL || errno == ELOOP))
		return error__new("'%s' is not a regular file", path);
	return *fd < 0 ? error__errno(errno, "cannot open '%s'", path) : NULL;
}

/* Anyone can leave a file in /tmp, and a pid comes round again. */
static struct error *check_trust(const struct jit *jit, const struct jit_identity *identity,
				 const char *path, int fd)
{
	const int64_t recorded = recording__modified(jit->table->recording);
	struct statx status;

	if (statx(fd, "", AT_EMPTY_PATH, STATX_UID | STATX_MTIME | STATX_BTIME, &status) < 0)
		return error__errno(errno, "cannot examine '%s'", path);
	if (status.stx_uid && status.stx_uid != identity->owner && status.stx_uid != geteuid())
		return error__new("'%s' belongs to uid %u, who is not known to own the process: "
				  "chown it if you trust it",
				  path, status.stx_uid);
	if (!identity->started || identity->has_own_root || jit->table->options->symfs)
		return NULL;
	if ((uint64_t)status.stx_mtime.tv_sec + CLOCK_SLACK < identity->started)
		return error__new("'%s' was left by an earlier process", path);
	if (identity->map.pid && recorded && (status.stx_mask & STATX_BTIME) &&
	    status.stx_btime.tv_sec > recorded + CLOCK_SLACK)
		return error__new("'%s' was made after the recording, by another process", path);
	return NULL;
}

/* The descriptor is the caller's to close, also after an error. */
static struct error *open_trusted(const struct jit *jit, const struct jit_identity *identity,
				  const struct held_file *held, const char *path, int *fd)
{
	*fd = held_file__open(held);
	if (*fd < 0)
		TRY(open_by_path(jit, identity, path, fd));
	return check_trust(jit, identity, path, *fd);
}

static struct error *read_map(struct jit *jit, const struct jit_identity *identity)
{
	AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", identity->inner_pid);
	AUTO_CLOSE int fd = -1;
	struct stat status = {};

	TRY(open_trusted(jit, identity, &identity->map, path, &fd));
	fstat(fd, &status);
	if (status.st_size > MAX_MAP_SIZE)
		return error__new("'%s' is larger than %d MiB", path, MAX_MAP_SIZE >> 20);
	if (status.st_ino != jit->map_inode || (uint64_t)status.st_size < jit->map_position)
		jit->map_position = 0;
	jit->map_inode = status.st_ino;

	AUTO_FREE char *piece = xmalloc(PIECE_SIZE);

	for (size_t taken = 1; taken && jit->map_position < (uint64_t)status.st_size;
	     jit->map_position += taken) {
		const ssize_t got = pread(fd, piece, PIECE_SIZE, (off_t)jit->map_position);

		if (got < 0)
			return error__errno(errno, "cannot read '%s'", path);
		taken = jit_map__parse(&jit->symbols, cursor__over(piece, got),
				       got < PIECE_SIZE && !jit->table->options->live,
				       &jit->bad_lines);
		if (!taken && got == PIECE_SIZE)
			return error__new("'%s' has an endless line at offset %" PRIu64, path,
					  jit->map_position);
	}
	if (jit->bad_lines)
		return error__new("%" PRIu64 " lines of '%s' are not 'START SIZE NAME'",
				  jit->bad_lines, path);
	return NULL;
}

static bool shares_clock_with_dump(const struct jit *jit)
{
	const struct recording *recording = jit->table->recording;
	const struct perf_event_attr *attr =
		recording->events.count ? &recording->events.items[0]->attr : NULL;

	return attr && attr->use_clockid && attr->clockid == CLOCK_MONOTONIC &&
	       !jit->dump.counts_cycles;
}

static struct error *read_dump(struct jit *jit, const struct jit_identity *identity)
{
	const bool wants_history = !jit->history_is_embedded && !jit->table->options->live;
	AUTO_CLOSE int fd = -1;

	TRY(open_trusted(jit, identity, &identity->dump, jit->dump_path, &fd));

	struct error *error =
		jitdump__read(&jit->dump, fd, &jit->symbols, wants_history ? &jit->history : NULL);

	if (wants_history && jit->history.lives.count && !shares_clock_with_dump(jit)) {
		jit_history__forget_times(&jit->history);
		error = error__first(
			error,
			error__new("it put new code where old code was, and its times cannot be "
				   "compared with the samples': record with -k mono"));
	}
	return error__wrap(error, "'%s'", jit->dump_path);
}

static void read_files(struct jit *jit)
{
	const struct jit_identity identity = identity_of(jit);
	OWNED(error) map_error = read_map(jit, &identity);
	OWNED(error) dump_error = jit->dump_path ? read_dump(jit, &identity) : NULL;
	const struct error *error = jit->dump_path ? dump_error : map_error;

	free(STEAL(jit->entry->reason));
	if (error)
		dso_entry__explain(jit->entry, "%s", error->message);
}

static void keep_current(struct jit *jit)
{
	if (!jit->read_at ||
	    (jit->table->options->live && clock__now() - jit->read_at >= REREAD_INTERVAL)) {
		read_files(jit);
		jit->read_at = clock__now();
	}
}

struct symbol *jit__symbol(struct jit *jit, uint64_t offset)
{
	keep_current(jit);

	const struct symbol *original = twin__original(&jit->symbols, offset);

	if (!original)
		return range_map__find(&jit->symbols, offset);
	if (!range_map__find(&jit->twins, twin__start(original)))
		range_map__add(&jit->twins, twin__start(original),
			       MIN(original->end - original->start, UINT32_MAX), original->mangled,
			       strlen(original->mangled));
	return range_map__find(&jit->twins, offset);
}

/* While the process runs, any code may yet be replaced, so all of it is sampled in twins. */
uint64_t jit__version(struct jit *jit, uint64_t address, uint64_t time)
{
	if (!jit->history_is_embedded)
		keep_current(jit);
	if (!jit->table->options->live)
		return jit_history__offset(&jit->history, address, time);

	const struct symbol *symbol = range_map__find(&jit->symbols, address);

	return symbol && address - symbol->start < UINT32_MAX
		       ? twin__start(symbol) + (address - symbol->start)
		       : address;
}

struct cursor jit__history(const struct jit *jit)
{
	return cursor__over(jit->history.lives.items,
			    jit->history.lives.count * sizeof(struct code_life));
}

size_t jit__read_code(struct jit *jit, uint64_t offset, void *buffer, size_t size)
{
	const struct symbol *symbol = jit__symbol(jit, offset);
	const uint64_t position =
		symbol ? jitdump__code_position(&jit->dump,
						twin__original(&jit->symbols, offset) ?: symbol)
		       : 0;

	if (!position)
		return 0;

	const struct jit_identity identity = identity_of(jit);
	AUTO_CLOSE int fd = -1;
	OWNED(error) error = open_trusted(jit, &identity, &identity.dump, jit->dump_path, &fd);
	const ssize_t got = error ? 0
				  : pread(fd, buffer, MIN(size, symbol->end - offset),
					  (off_t)(position + offset - symbol->start));

	return MAX(got, 0);
}
