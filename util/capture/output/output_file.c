#include "util/capture/output/output_file.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/capture/output/history.h"
#include "util/data/read/summary.h"
#include "util/symbol/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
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

bool recording_file__lock(int fd)
{
	return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static struct error *refuse_second_recorder(const struct output_file *file)
{
	return error__hint(error__new("another recorder is writing to %s", file->name),
			   "stop that one, or choose another file with -o");
}

static struct error *check_unused(const struct output_file *file)
{
	AUTO_CLOSE const int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		return refuse_second_recorder(file);
	return NULL;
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
	TRY(file->is_stream ? NULL : check_unused(file));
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
	if (!file->is_stream && !recording_file__lock(file->fd)) {
		file->committed = true; /* so that it is left as it is */
		return refuse_second_recorder(file);
	}
	if (!file->is_stream)
		return NULL;
	return file__check_private(file->fd, file->name,
				   is_descriptor(file) || strcmp(path, "/dev/stdout") == 0);
}

struct error *output_file__commit(struct output_file *file)
{
	AUTO_FREE char *old = xasprintf("%s.old", file->path);

	TRY(file->temporary ? check_unused(file) : NULL);
	if (file->temporary && rename(file->path, old) < 0 && errno != ENOENT)
		return error__errno(errno, "cannot move %s to '%s'", file->name, old);
	if (file->temporary && rename(file->temporary, file->path) < 0)
		return error__errno(errno, "cannot create %s", file->name);
	free(STEAL(file->temporary));
	file->committed = true;
	return NULL;
}

/* The local time, to a hundredth of a second, moved on until no file has it. */
static char *stamped_path(struct output_file *file, uint64_t time)
{
	for (uint64_t stamp = MAX(time / (NSEC_PER_SEC / STAMPS_PER_SECOND), file->last_stamp + 1);;
	     stamp++) {
		const time_t seconds = (time_t)(stamp / STAMPS_PER_SECOND);
		struct tm local;
		char digits[32];

		strftime(digits, sizeof(digits), "%Y%m%d%H%M%S", localtime_r(&seconds, &local));

		AUTO_FREE char *path = xasprintf("%s.%s%02d", file->path, digits,
						 (int)(stamp % STAMPS_PER_SECOND));
		AUTO_FREE char *hidden = hidden_path(path);

		if (access(path, F_OK) < 0 && access(hidden, F_OK) < 0) {
			file->last_stamp = stamp;
			return STEAL(path);
		}
	}
}

static struct error *hide(const struct output_file *file, const char *stamped)
{
	AUTO_FREE char *hidden = hidden_path(stamped);

	if (rename(file->path, hidden) < 0)
		return error__errno(errno, "cannot move %s to '%s'", file->name, hidden);
	return NULL;
}

static bool is_at_its_path(const struct output_file *file)
{
	struct stat ours, named;

	return fstat(file->fd, &ours) == 0 && stat(file->path, &named) == 0 &&
	       ours.st_dev == named.st_dev && ours.st_ino == named.st_ino;
}

struct error *output_file__retire(struct output_file *file, struct retired_file *retired)
{
	const bool has_stamp = file->settings->timestamp_names;

	*retired = (struct retired_file){ file->fd, .is_lost = has_stamp && !is_at_its_path(file) };
	retired->is_hidden = has_stamp && !retired->is_lost;
	file->fd = -1;
	if (!retired->is_hidden) {
		retired->path = is_descriptor(file) ? NULL : xstrdup(file->path);
		return NULL;
	}
	retired->path = stamped_path(file, clock__read(CLOCK_REALTIME));
	return hide(file, retired->path);
}

struct error *output_file__retire_abandoned(struct output_file *file)
{
	AUTO_CLOSE const int fd = is_descriptor(file) ? -1 : history__open(file->path);
	CLEANUP(file_summary__deinit) struct file_summary summary;
	struct stat status;

	file_summary__read(&summary, fd);
	if (fstat(fd, &status) < 0 || summary.is_finished)
		return NULL;
	if (!recording_file__lock(fd))
		return refuse_second_recorder(file);

	AUTO_FREE char *stamped = stamped_path(file, stat__modified(&status));

	file->last_stamp = 0; /* the clock may have been ahead */
	return hide(file, stamped);
}

/* It stays locked until it has its name, so that no other recorder takes it for abandoned. */
struct error *retired_file__publish(struct retired_file *file)
{
	AUTO_FREE char *hidden = file->is_hidden ? hidden_path(file->path) : NULL;
	const int code = hidden && rename(hidden, file->path) < 0 ? errno : 0;
	const int closed = close(file->fd);

	file->fd = -1;
	file->is_lost |= code == ENOENT;
	if (closed < 0)
		return error__errno(errno, "cannot write to '%s'", file->path ?: "-");
	return code && !file->is_lost
		       ? error__errno(code, "cannot move '%s' to '%s'", hidden, file->path)
		       : NULL;
}

void retired_file__deinit(struct retired_file *file)
{
	close_descriptor(&file->fd);
	free(file->path);
}
