#include "util/data/read/input.h"

#include "util/data/read/parts.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pwd.h>
#include <sys/stat.h>

enum { COPY_STEP = 64 * 1024 };

/* As after 'sudo perf record'. */
static struct error *explain_privacy(struct error *error, const char *path)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./_-";
	const struct passwd *account = getpwuid(geteuid());
	AUTO_FREE char *user = account ? xstrdup(account->pw_name) : xasprintf("%u", geteuid());
	SCRATCH(word);
	struct stat status;

	if (stat(path, &status) < 0 || status.st_uid == geteuid())
		return error__hint(error,
				   "a recording is private: read it as root, or as its owner");
	output__text(&word, *path == '-' ? "./" : "");
	for (const char *at = path; *at; at++)
		output__printf(&word, strchr(plain, *at) || *at & 0x80 ? "%c" : "\\%c", *at);
	return error__hint(error,
			   "a recording is private to the user who made it; make it yours with: "
			   "sudo chown %s %s",
			   user, output__string(&word));
}

static struct error *open_path(struct input *input, const char *path)
{
	input->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (input->fd >= 0)
		return NULL;

	struct error *error = error__errno(errno, "cannot open %s", input->name);

	if (error->code == ENOENT)
		return error__hint(error,
				   "make a recording with 'perf record', or name one with -i");
	if (error->code == EACCES)
		return explain_privacy(error, path);
	return error;
}

static struct error *check_file(const struct input *input, const struct stat *status,
				bool check_owner)
{
	if (S_ISDIR(status->st_mode))
		return error__hint(error__new("%s is a directory", input->name),
				   "this reads one recording: name one of its files");
	if (isatty(input->fd))
		return error__new("%s is a terminal, not a recording", input->name);
	if (check_owner && S_ISREG(status->st_mode) && status->st_uid != 0 &&
	    status->st_uid != geteuid())
		return error__hint(error__new("%s belongs to uid %u, neither to you nor to root",
					      input->name, status->st_uid),
				   "if you trust it, read it with -f");
	return NULL;
}

struct error *input__init(struct input *input, const struct reader_options *options)
{
	const bool is_stdin = !options->use_fd && strcmp(options->path, "-") == 0;
	const bool by_path = !options->use_fd && !is_stdin;
	struct stat status;

	*input = (struct input){
		.fd = -1,
		.is_polled = options->use_fd,
		.name = is_stdin ? xstrdup("standard input") : xasprintf("'%s'", options->path),
	};
	if (by_path && path__has_parts(options->path))
		TRY(parts__join(options, &input->fd));
	else if (by_path)
		TRY(open_path(input, options->path));
	else
		input->fd = fcntl(is_stdin ? STDIN_FILENO : options->fd, F_DUPFD_CLOEXEC, 0);
	if (input->fd < 0 || fstat(input->fd, &status) < 0)
		return error__errno(errno, "cannot read %s", input->name);
	input->seekable = S_ISREG(status.st_mode);
	input->size = input->end = input->seekable ? (uint64_t)status.st_size : INPUT_ENDLESS;
	if (input->seekable)
		input->modified_ns = status.st_mtim.tv_sec * NSEC_PER_SEC + status.st_mtim.tv_nsec;
	return check_file(input, &status, by_path && !options->force);
}

void input__deinit(struct input *input)
{
	close_descriptor(&input->fd);
	free(input->name);
}

/* It has an errno, as it is no damage that a repair could leave out. */
static struct error *shrank(const struct input *input)
{
	struct error *error =
		error__new("%s shrank while it was being read: it ends before offset %#" PRIx64,
			   input->name, input->position + 1);

	error->code = EIO;
	return error;
}

struct error *input__read(struct input *input, void *into, size_t size, ssize_t *got)
{
	size = MIN(size, input->end - input->position);
	for (;;) {
		*got = input->seekable ? pread(input->fd, into, size, (off_t)input->position)
				       : read(input->fd, into, size);
		if (*got < 0 && errno == EAGAIN && !input->is_polled)
			input__wait(input);
		else if (*got >= 0 || errno != EINTR)
			break;
	}
	if (*got < 0)
		return errno == EAGAIN ? NULL : error__errno(errno, "cannot read %s", input->name);
	if (*got == 0 && size && input->seekable)
		return shrank(input);
	input->position += *got;
	return NULL;
}

void input__wait(const struct input *input)
{
	poll(&(struct pollfd){ .fd = input->fd, .events = POLLIN }, 1, -1);
}

struct error *input__read_fully(struct input *input, void *into, uint64_t size, uint64_t *got)
{
	ssize_t step = 1;

	for (*got = 0; *got < size && step;) {
		TRY(input__read(input, (char *)into + *got, size - *got, &step));
		if (step < 0)
			input__wait(input);
		else
			*got += step;
	}
	return NULL;
}

struct error *input__damaged(const struct input *input, uint64_t offset, const char *what)
{
	return error__new("%s is damaged at offset %#" PRIx64 ": %s", input->name, offset, what);
}

struct error *input__holds_another(const struct input *input)
{
	return error__hint(error__new("%s holds one recording after another", input->name),
			   "name each of them after -i, or their directory");
}

bool input__holds(const struct input *input, struct file_section section)
{
	return section.offset <= input->size && section.size <= input->size - section.offset;
}

struct error *input__read_section(const struct input *input, struct file_section section,
				  struct output *into)
{
	struct input view = *input;
	uint64_t got = 0;

	into->length = 0;
	if (!input__holds(input, section))
		return error__new("its %" PRIu64 " bytes at offset %#" PRIx64
				  " lie beyond the end of the file",
				  section.size, section.offset);
	if (section.size > MAX_FEATURE_SIZE)
		return error__new("it takes %" PRIu64 " bytes, and the limit is %d", section.size,
				  MAX_FEATURE_SIZE);
	view.position = section.offset;
	view.end = input->size;
	TRY(input__read_fully(&view, output__reserve(into, section.size), section.size, &got));
	into->length = got;
	return NULL;
}

struct error *input__spool(struct input *input, const void *start, size_t size)
{
	AUTO_FCLOSE FILE *file = tmpfile();
	SCRATCH(copy);

	if (!file)
		return error__errno(errno, "cannot make a temporary copy of %s", input->name);
	output__init(&copy, fileno(file), "a temporary copy of the recording");
	output__bytes(&copy, start, size);
	for (uint64_t got = 1; got && !copy.write_error; copy.length += got)
		TRY(input__read_fully(input, output__reserve(&copy, COPY_STEP), COPY_STEP, &got));
	TRY(output__flush(&copy));
	close(input->fd);
	input->fd = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
	input->seekable = true;
	input->size = input->end = input->position;
	input->position = size;
	return NULL;
}
