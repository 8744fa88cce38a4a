#include "util/base/file.h"

#include "util/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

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

static int open_replacement(struct replacement *file, int mode)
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
		mode &= (int)status.st_mode;
	}

	char *temporary = xasprintf("%s.%08x.tmp", file->path, arc4random());
	const int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0)
		free(temporary);
	else
		file->temporary = temporary;
	return fd;
}

struct error *replacement__init(struct replacement *file, const char *path, int mode)
{
	*file = (struct replacement){ .path = xstrdup(path) };

	const int fd = open_replacement(file, mode);

	output__init(&file->out, fd, strcmp(path, "-") == 0 ? "standard output" : file->path);
	return fd < 0 ? error__errno(errno, "cannot create '%s'", path) : NULL;
}

void replacement__deinit(struct replacement *file)
{
	if (file->path && file->out.fd >= 0)
		close(file->out.fd);
	if (file->temporary)
		unlink(file->temporary);
	output__deinit(&file->out);
	free(file->temporary);
	free(file->path);
	*file = (struct replacement){};
}

struct error *replacement__commit(struct replacement *file)
{
	TRY(output__flush(&file->out));

	const int closed = close(file->out.fd);

	file->out.fd = -1;
	if (closed < 0 || (file->temporary && rename(file->temporary, file->path) < 0))
		return error__errno(errno, "cannot write '%s'", file->path);
	free(STEAL(file->temporary));
	return NULL;
}
