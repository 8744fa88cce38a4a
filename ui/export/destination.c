#include "ui/export/destination.h"

#include "util/data/read/listing.h"

#include <sys/stat.h>

static bool find_file(const char *path, int standard_fd, struct stat *status)
{
	const int result = strcmp(path, "-") == 0 ? fstat(standard_fd, status) : stat(path, status);

	return result == 0 && S_ISREG(status->st_mode);
}

bool is_same_file(const char *output, const char *input)
{
	struct stat from, to;

	return find_file(input, STDIN_FILENO, &from) && find_file(output, STDOUT_FILENO, &to) &&
	       from.st_dev == to.st_dev && from.st_ino == to.st_ino;
}

struct error *destination__check(const char *path, const char *input)
{
	if (is_same_file(path, input))
		return error__hint(error__new("'%s' is the recording that is being read", path),
				   "write to another file");
	return NULL;
}

struct error *destination__check_series(const char *path, const struct read_options *input)
{
	if (!read_options__name_series(input) || strcmp(path, "-") == 0 ||
	    !path__is_recording(path))
		return NULL;
	return error__hint(error__new("'%s' is a recording", path), "write to another file");
}

struct error *destination__open(struct replacement *file, const char *path, const char *input,
				enum destination_kind kind)
{
	TRY(destination__check(path, input));
	TRY(replacement__init(file, path, kind == DESTINATION_BINARY ? 0600 : 0666));
	if (kind == DESTINATION_BINARY && isatty(file->out.fd))
		return error__hint(error__new("binary data is not written to a terminal"),
				   "name a file, or redirect the output");
	return NULL;
}

struct error *destination__commit(struct replacement *file, const char *content,
				  const struct log *log)
{
	TRY(replacement__commit(file));
	if (strcmp(file->path, "-") != 0)
		log__note(log, "wrote %s to '%s'", content, file->path);
	return NULL;
}
