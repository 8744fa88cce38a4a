#include "util/base/file.h"

#include "util/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { READ_STEP = 64 * 1024, LONGEST_VALUE = 1024 * 1024 };

struct error *file__open_regular(const char *path, int *fd)
{
	struct stat status;

	*fd = -1;
	if (stat(path, &status) < 0)
		return error__errno(errno, "cannot open '%s'", path);
	if (!S_ISREG(status.st_mode))
		return error__new("'%s' is not a regular file", path);
	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return *fd < 0 ? error__errno(errno, "cannot open '%s'", path) : NULL;
}

struct error *file__read_fd(int fd, const char *name, size_t limit, struct output *into)
{
	for (size_t total = 0; total <= limit;) {
		const size_t step = MIN(MAX(total, 1024U), (size_t)READ_STEP);
		const ssize_t got = read(fd, output__reserve(into, step), step);

		if (got == 0)
			return NULL;
		if (got < 0 && errno != EINTR)
			return error__errno(errno, "cannot read '%s'", name);
		if (got > 0) {
			into->length += got;
			total += got;
		}
	}
	return error__errno(EFBIG, "cannot read more than %zu bytes of '%s'", limit, name);
}

struct error *file__read(const char *path, size_t limit, struct output *into)
{
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return error__errno(errno, "cannot open '%s'", path);
	return file__read_fd(fd, path, limit, into);
}

char *file__read_value(const char *path_format, ...)
{
	va_list args;

	va_start(args, path_format);
	char *path = xvasprintf(path_format, args);
	va_end(args);

	struct output content = OUTPUT_MEMORY;
	struct error *error = file__read(path, LONGEST_VALUE, &content);
	const int code = error ? error->code : 0;

	output__string(&content);

	char *value = error ? NULL : xstrdup(text__trim(content.data));

	error__delete(error);
	output__deinit(&content);
	free(path);
	errno = code;
	return value;
}

int file__copy(int from, uint64_t size, int to)
{
	for (off_t done = 0; (uint64_t)done < size;) {
		const ssize_t sent = sendfile(to, from, &done, size - done);

		if (sent <= 0)
			return sent ? errno : ENODATA;
	}
	return 0;
}

uint32_t file__digest(int fd, uint64_t start, uint64_t end)
{
	enum { MARGIN = LONGEST_DIGESTED / 2 };
	AUTO_FREE char *piece = xmalloc(READ_STEP);
	uint64_t digest = 0;
	ssize_t got = 1;

	for (uint64_t at = start; at < end && got > 0; at += got) {
		if (at - start >= MARGIN && end - at > MARGIN)
			at = end - MARGIN;
		got = pread(fd, piece, MIN(end - at, (uint64_t)READ_STEP), (off_t)at);
		digest = XXH3_64bits_withSeed(piece, MAX(got, 0), digest);
	}
	return (uint32_t)digest ?: 1;
}

bool file__is_foreign(int fd)
{
	struct stat status;

	return geteuid() == 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	       status.st_uid != 0;
}

struct error *file__check_private(int fd, const char *name, bool was_inherited)
{
	const char *caller = was_inherited ? getenv("SUDO_UID") : NULL;
	struct stat status;

	if (!file__is_foreign(fd) ||
	    (caller && fstat(fd, &status) == 0 && status.st_uid == strtoul(caller, NULL, 10)))
		return NULL;
	return error__hint(
		error__new("%s is a file of another user, who could read the recording", name),
		"name a new file with -o, or pipe through 'cat' if that is meant");
}

static char *temporary_name(const struct replacement *file)
{
	return xasprintf("%s.%08x.tmp", file->path, arc4random());
}

static int open_replacement(struct replacement *file)
{
	struct stat status;

	if (strcmp(file->path, "-") == 0)
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (stat(file->path, &status) == 0) {
		/* Through a symbolic link, it is the target that is replaced. */
		char *target = S_ISREG(status.st_mode) ? realpath(file->path, NULL) : NULL;

		if (!target)
			return open(file->path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
		free(file->path);
		file->path = target;
		file->mode &= (int)status.st_mode;
	}
	file->is_in_place = false;

	AUTO_FREE char *temporary = temporary_name(file);
	AUTO_FREE char *directory = xstrdup(temporary);
	int fd = open(dirname(directory), O_RDWR | O_TMPFILE | O_CLOEXEC, file->mode);

	/* NFS and most FUSE file systems have no O_TMPFILE. */
	if (fd < 0 && (fd = open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) >= 0)
		unlink(temporary);
	return fd;
}

struct error *replacement__init(struct replacement *file, const char *path, int mode)
{
	*file = (struct replacement){ .path = xstrdup(path), .mode = mode, .is_in_place = true };

	const int fd = open_replacement(file);

	output__init(&file->out, fd, strcmp(path, "-") == 0 ? "standard output" : file->path);
	return fd < 0 ? error__errno(errno, "cannot create '%s'", path) : NULL;
}

void replacement__deinit(struct replacement *file)
{
	if (file->path && file->out.fd >= 0)
		close(file->out.fd);
	output__deinit(&file->out);
	free(file->path);
	*file = (struct replacement){};
}

/* Both return 0, or an errno. */
static int copy_to(const struct replacement *file, const char *path)
{
	const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);

	if (fd < 0)
		return errno;

	const int code = file__copy(file->out.fd, lseek(file->out.fd, 0, SEEK_END), fd);

	return close(fd) < 0 ? errno : code;
}

static int give_name(const struct replacement *file)
{
	AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", file->out.fd);
	AUTO_FREE char *temporary = temporary_name(file);
	sigset_t all, earlier;
	int code = 0;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &earlier);
	if (linkat(AT_FDCWD, link, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) < 0)
		code = copy_to(file, temporary);
	if (!code && rename(temporary, file->path) < 0)
		code = errno;
	if (code)
		unlink(temporary);
	pthread_sigmask(SIG_SETMASK, &earlier, NULL);
	return code;
}

struct error *replacement__commit(struct replacement *file)
{
	TRY(output__flush(&file->out));

	int code = file->is_in_place ? 0 : give_name(file);

	if (close(file->out.fd) < 0 && !code)
		code = errno;
	file->out.fd = -1;
	return code ? error__errno(code, "cannot write '%s'", file->path) : NULL;
}
