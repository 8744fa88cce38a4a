#include "ui/export/destination.h"

#include "util/data/read/listing.h"
#include "util/data/read/parts.h"

#include <inttypes.h>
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

char *destination__beside(const char *input, const char *suffix)
{
	int length = (int)strlen(input);

	while (length > 1 && input[length - 1] == '/')
		length--;
	return strcmp(input, "-") == 0 ? xasprintf("perf.data.%s", suffix)
				       : xasprintf("%.*s.%s", length, input, suffix);
}

static bool is_part_of(const char *path, const char *input)
{
	AUTO_FREE char *part = xasprintf("%s/%s", input, basename(path));

	return path__has_parts(input) && is_same_file(path, part);
}

struct error *destination__check(const char *path, const char *input)
{
	if (is_part_of(path, input))
		return error__hint(
			error__new("'%s' is a part of the recording that is being read", path),
			"write to another file");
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

struct error *destination__copy_recording(struct reader *reader, struct record_editor *editor,
					  const char *input, const char *path,
					  const struct log *log)
{
	CLEANUP(replacement__deinit) struct replacement file = {};
	const bool is_stdout = strcmp(path, "-") == 0;
	AUTO_FREE char *name = is_stdout ? xstrdup("standard output") : xasprintf("'%s'", path);
	uint64_t samples = 0;

	TRY(destination__open(&file, path, input, DESTINATION_BINARY));
	if (file.is_in_place)
		TRY(file__check_private(file.out.fd, name, is_stdout));

	const struct writer_options output = {
		.fd = file.out.fd,
		.name = name,
		.pipe = is_stdout || lseek(file.out.fd, 0, SEEK_CUR) < 0,
	};

	TRY(repair__copy(reader, NULL, editor, &output, log, &samples));

	AUTO_FREE char *content =
		xasprintf("%" PRIu64 " sample%s", samples, samples == 1 ? "" : "s");

	return destination__commit(&file, content, log);
}
