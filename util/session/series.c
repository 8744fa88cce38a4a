#include "util/session/series.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/data/merge.h"
#include "util/data/read/listing.h"
#include "util/data/read/parts.h"
#include "util/data/read/summary.h"
#include "util/symbol/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

/* A file's first samples may be a little older than the moment at which it began. */
#define OVERLAP NSEC_PER_SEC
#define BOOT_TOLERANCE (300 * NSEC_PER_SEC)

static const struct log silence;

static void series_file__deinit(struct series_file *file)
{
	close_descriptor(&file->fd);
	wall_clock__deinit(&file->clock);
	free(file->path);
}

void series__delete(struct series *series)
{
	if (!series)
		return;
	vector__for_each (file, &series->files)
		series_file__deinit(file);
	vector__deinit(&series->files);
	recording__deinit(&series->merged);
	free(series);
}

static void skip(const struct series *series, const char *path, struct error *why)
{
	log__warn_error(series->log, error__wrap(why, "skipping '%s'", path));
}

static struct error *open_reader(const struct series *series, const struct series_file *file,
				 const struct log *log, struct reader **reader)
{
	struct reader_options options = series->options;

	options.path = file->path;
	options.use_fd = file->fd >= 0;
	options.fd = file->fd;
	return reader__open(&options, log, reader);
}

/* Without closing sections, it lasted from its first look at the clock until its last write. */
static struct error *examine_unfinished(const struct series *series, struct series_file *file,
					int fd)
{
	OWNED(reader) reader = NULL;

	TRY(open_reader(series, file, &silence, &reader));
	file->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	file->is_being_written = flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
	flock(fd, LOCK_UN);
	if (!file->is_being_written) {
		close_descriptor(&file->fd);
		file->fd = -1;
	}
	wall_clock__deinit(&file->clock);
	file->clock = reader__recording(reader)->clock;
	reader__recording(reader)->clock = (struct wall_clock){};
	if (file->clock.points.count)
		file->wall =
			(struct time_span){ file->clock.points.items[0].wall_time - OVERLAP,
					    file->is_being_written ? clock__read(CLOCK_REALTIME)
								   : file->modified + OVERLAP };
	return NULL;
}

static void set_times_of_day(struct series_file *file)
{
	file->clock_is_estimated = !file->clock.points.count;
	if (file->clock_is_estimated)
		vector__push(&file->clock.points,
			     (struct clock_point){ file->samples.last, file->modified });
	if (file->samples.last)
		file->wall = (struct time_span){ wall_clock__of(&file->clock, file->samples.first),
						 wall_clock__of(&file->clock, file->samples.last) };
	else if (!file->wall.last)
		file->wall = (struct time_span){ file->clock.points.items[0].wall_time,
						 file->clock.points.items[0].wall_time };
}

/* A file that is named twice is read once. */
static struct error *add_file(struct series *series, const char *path, struct intern_table *seen)
{
	AUTO_CLOSE int fd = -1;
	struct file_summary summary;
	struct stat status = {};
	struct reader_options options = series->options;
	const bool has_parts = path__has_parts(path);

	options.path = path;
	TRY(has_parts ? parts__join(&options, &fd) : file__open_regular(path, &fd));
	fstat(fd, &status);

	const uint64_t size = status.st_size, modified = stat__modified(&status);

	if (has_parts)
		stat(path, &status);

	const uint64_t identity[] = { status.st_dev, status.st_ino };

	if (intern_table__find(seen, identity, sizeof(identity)) != ID_NONE)
		return NULL;
	intern_table__add(seen, identity, sizeof(identity));
	file_summary__read(&summary, fd);

	struct series_file file = {
		xstrdup(path),		has_parts ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1,
		.size = size,		.modified = modified,
		.clock = summary.clock, .samples = { summary.first_time, summary.last_time }
	};
	struct error *error = summary.is_finished ? NULL : examine_unfinished(series, &file, fd);

	if (error) {
		series_file__deinit(&file);
		return error;
	}
	set_times_of_day(&file);
	vector__push(&series->files, file);
	return NULL;
}

static int compare_files(const void *left_file, const void *right_file)
{
	const struct series_file *left = left_file, *right = right_file;

	return COMPARE(left->machine, right->machine) ?: COMPARE(left->wall.first, right->wall.first)
		       ?: strcmp(left->path, right->path);
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static struct error *check_any_left(const struct series *series)
{
	return series->files.count ? NULL : error__new("none of the recordings can be read");
}

struct error *series__new(const struct text_list *paths, const struct reader_options *options,
			  const struct log *log, struct time_base *base, struct series **made)
{
	struct series *series = *made = xcalloc(1, sizeof(*series));
	CLEANUP(text_list__deinit) struct text_list files = {};
	CLEANUP(intern_table__deinit) struct intern_table seen = {};

	*series = (struct series){ *options, log };
	vector__for_each (path, paths) {
		if (strcmp(*path, "-") == 0)
			return error__usage("standard input can only be read alone");
		/* A mistyped name is no damage. */
		if (access(*path, F_OK) < 0)
			return error__errno(errno, "cannot open '%s'", *path);

		struct error *error = recordings__list(*path, &files);

		if (error && paths->count == 1)
			return error;
		skip(series, *path, error);
	}
	vector__sort(&files, compare_paths);
	vector__for_each (path, &files)
		skip(series, *path, add_file(series, *path, &seen));
	vector__sort(&series->files, compare_files);
	base->is_series = true;
	vector__for_each (file, &series->files)
		vector__push(&base->recorded, file->wall);
	return check_any_left(series);
}

static struct error *open_merged(struct series *series, const struct series_file *file,
				 const struct log *log, struct reader **opened)
{
	OWNED(reader) reader = NULL;

	TRY(open_reader(series, file, log, &reader));
	TRY(recording__merge(&series->merged, reader__recording(reader)));
	*opened = STEAL(reader);
	return NULL;
}

struct machine_names {
	struct intern_table hosts, boots;
};

static void machine_names__deinit(struct machine_names *names)
{
	intern_table__deinit(&names->hosts);
	intern_table__deinit(&names->boots);
}

static struct error *describe(struct series *series, struct series_file *file,
			      struct machine_names *names)
{
	OWNED(reader) reader = NULL;
	SCRATCH(key);

	TRY(open_merged(series, file, &silence, &reader));

	const struct recording *recording = reader__recording(reader);
	const char *host = recording->hostname ?: "";

	intern_table__add(&names->hosts, host, strlen(host));
	output__bytes(&key, file->clock.boot_id, sizeof(file->clock.boot_id));
	output__printf(&key, "%s\n%s\n%u", host, recording->os_release ?: "",
		       recording->traits & TRAIT_PID_NAMESPACE);
	file->machine = intern_table__add(&names->boots, key.data, key.length);
	series->size += file->size;
	return NULL;
}

struct error *series__choose(struct series *series, const struct time_ranges *times)
{
	CLEANUP(machine_names__deinit) struct machine_names names = {};
	bool any_is_touched = false;
	size_t kept = 0;

	vector__for_each (file, &series->files)
		any_is_touched |= time_ranges__touch(times, file->samples, file->wall);
	vector__for_each (file, &series->files) {
		const bool is_wanted =
			any_is_touched ? time_ranges__touch(times, file->samples, file->wall)
				       : !kept;
		struct error *error = is_wanted ? describe(series, file, &names) : NULL;

		skip(series, file->path, error);
		if (is_wanted && !error)
			series->files.items[kept++] = *file;
		else
			series_file__deinit(file);
	}
	series->files.count = kept;
	series->hosts = intern_table__count(&names.hosts);
	series->merged.takes_no_more_events = true;
	vector__sort(&series->files, compare_files);
	return check_any_left(series);
}

struct reader *series__open_next(struct series *series)
{
	struct reader *reader = NULL;

	while (!reader && series->opened < series->files.count) {
		const struct series_file *file = &series->files.items[series->opened++];

		skip(series, file->path, open_merged(series, file, series->log, &reader));
	}
	return reader;
}

static uint64_t boot_time(const struct series_file *file)
{
	return wall_clock__of(&file->clock, 0);
}

bool series_file__continues(const struct series_file *file, const struct series_file *earlier)
{
	static const uint8_t unknown[BOOT_ID_SIZE];
	const bool has_id = memcmp(file->clock.boot_id, unknown, sizeof(unknown)) != 0;

	if (file->machine != earlier->machine ||
	    (file->samples.last && file->samples.first + OVERLAP < earlier->samples.last))
		return false;
	return has_id ||
	       (file->samples.last && earlier->samples.last &&
		boot_time(file) - boot_time(earlier) + BOOT_TOLERANCE < 2 * BOOT_TOLERANCE);
}

void series__warn_of_estimates(const struct series *series)
{
	const struct series_file *first = NULL;
	size_t count = 0;

	vector__for_each (file, &series->files) {
		first = first ?: file->clock_is_estimated ? file : NULL;
		count += file->clock_is_estimated;
	}
	if (count)
		log__warn(
			series->log,
			"%zu of the recordings, such as '%s', lack the wall clock: their times of "
			"day are estimated from when they were last written",
			count, first->path);
}
