#include "util/capture/output/output_file.h"

#include "util/base/clock.h"
#include "util/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { PRIVATE_MODE = 0600, STAMPS_PER_SECOND = 100 };

static bool is_descriptor(const struct output_file *file)
{
	return file->settings->use_fd || strcmp(file->path, "-") == 0;
}

void output_file__init(struct output_file *file, const struct output_settings *settings)
{
	*file = (struct output_file){
		.settings = settings,
		.path = settings->path ? settings->path : "perf.data",
		.fd = -1,
	};
	file->name = !is_descriptor(file) ? xasprintf("'%s'", file->path)
		     : settings->use_fd	  ? xstrdup("the stream")
					  : xstrdup("standard output");
}

void output_file__deinit(struct output_file *file)
{
	if (file->temporary)
		unlink(file->temporary);
	else if (file->fd >= 0 && !file->committed && !file->is_stream)
		(void)!ftruncate(file->fd, 0);
	close_descriptor(&file->fd);
	text_list__deinit(&file->stamped);
	free(file->temporary);
	free(file->name);
}

static int open_stream(const struct output_file *file)
{
	const struct output_settings *settings = file->settings;

	if (is_descriptor(file))
		return fcntl(settings->use_fd ? settings->fd : STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	return open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
}

static int open_temporary(struct output_file *file)
{
	char *temporary = xasprintf("%s.XXXXXX", file->path);
	const int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd < 0)
		free(temporary);
	else
		file->temporary = temporary;
	return fd;
}

/* Whoever prepared an empty file, or a link to none, wants that very one filled. */
static int open_in_place(struct output_file *file)
{
	const int fd = open(file->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, PRIVATE_MODE);

	if (file__is_foreign(fd)) {
		close(fd);
		return open_temporary(file);
	}
	if (fd >= 0)
		fchmod(fd, PRIVATE_MODE);
	return fd;
}

struct error *output_file__open(struct output_file *file)
{
	const char *path = file->path;
	struct stat link;
	struct stat target = { .st_mode = S_IFREG };
	const bool exists = !is_descriptor(file) && lstat(path, &link) == 0;

	if (exists)
		stat(path, &target);
	/* Such a link, as /dev/stdout is, leads to a descriptor: it must never be renamed. */
	file->is_stream = is_descriptor(file) || !S_ISREG(target.st_mode) ||
			  (exists && S_ISLNK(link.st_mode) &&
			   (text__after(path, "/dev/") || text__after(path, "/proc/")));
	file->committed = false;
	if (file->is_stream && file->settings->timestamp_names)
		return error__usage("%s is not a file, so it cannot be switched or given a time",
				    file->name);
	file->fd = file->is_stream	       ? open_stream(file)
		   : exists && !target.st_size ? open_in_place(file)
					       : open_temporary(file);
	if (file->fd < 0 && errno == EINTR)
		return error__new("gave up opening %s, which nobody reads", file->name);
	if (file->fd < 0)
		return error__errno(errno, "cannot create %s", file->name);
	if (isatty(file->fd))
		return error__hint(error__new("%s is a terminal", file->name),
				   "a recording is binary: pipe it into 'perf report -i -'");
	if (!file->is_stream)
		return NULL;
	return file__check_private(file->fd, file->name,
				   is_descriptor(file) || strcmp(path, "/dev/stdout") == 0);
}

struct error *output_file__commit(struct output_file *file)
{
	AUTO_FREE char *old = xasprintf("%s.old", file->path);

	if (file->temporary && rename(file->path, old) < 0 && errno != ENOENT)
		return error__errno(errno, "cannot move %s to '%s'", file->name, old);
	if (file->temporary && rename(file->temporary, file->path) < 0)
		return error__errno(errno, "cannot create %s", file->name);
	free(STEAL(file->temporary));
	file->committed = true;
	return NULL;
}

/* The local time, to a hundredth of a second, moved on until no file has it. */
static char *stamped_path(struct output_file *file)
{
	const uint64_t now = clock__read(CLOCK_REALTIME) / (NSEC_PER_SEC / STAMPS_PER_SECOND);

	for (uint64_t stamp = MAX(now, file->last_stamp + 1);; stamp++) {
		const time_t seconds = (time_t)(stamp / STAMPS_PER_SECOND);
		struct tm local;
		char digits[32];

		strftime(digits, sizeof(digits), "%Y%m%d%H%M%S", localtime_r(&seconds, &local));

		AUTO_FREE char *path = xasprintf("%s.%s%02d", file->path, digits,
						 (int)(stamp % STAMPS_PER_SECOND));

		file->last_stamp = stamp;
		if (access(path, F_OK) < 0)
			return STEAL(path);
	}
}

static void forget_oldest_files(struct output_file *file)
{
	struct text_list *files = &file->stamped;
	const uint64_t limit = file->settings->max_files;

	while (files->count > MAX(limit, 1U)) {
		if (limit)
			unlink(files->items[0]);
		free(files->items[0]);
		memmove(files->items, files->items + 1, --files->count * sizeof(*files->items));
	}
}

struct error *output_file__close(struct output_file *file)
{
	const int closed = close(file->fd);

	file->fd = -1;
	if (closed < 0)
		return error__errno(errno, "cannot write to %s", file->name);
	if (!file->settings->timestamp_names)
		return NULL;

	AUTO_FREE char *stamped = stamped_path(file);

	if (rename(file->path, stamped) < 0)
		return error__errno(errno, "cannot move %s to '%s'", file->name, stamped);
	vector__push(&file->stamped, STEAL(stamped));
	forget_oldest_files(file);
	return NULL;
}

const char *output_file__final_path(const struct output_file *file)
{
	if (file->stamped.count)
		return *vector__last(&file->stamped);
	return is_descriptor(file) ? NULL : file->path;
}
