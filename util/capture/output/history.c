#include "util/capture/output/history.h"

#include "util/base/clock.h"
#include "util/data/read/summary.h"
#include "util/symbol/identity.h"

#include <dirent.h>
#include <fcntl.h>

struct kept_file {
	char *path;
	uint64_t size, modified;
	bool is_of_this_run;
};

static int directory_length(const char *path)
{
	return (int)(basename(path) - path);
}

char *hidden_path(const char *path)
{
	return xasprintf("%.*s.%s", directory_length(path), path, basename(path));
}

char *unhidden_path(const char *hidden)
{
	return xasprintf("%.*s%s", directory_length(hidden), hidden, basename(hidden) + 1);
}

void history__list(const char *output, bool hidden, struct text_list *paths)
{
	AUTO_FREE char *directory = xasprintf("%.*s.", directory_length(output), output);
	AUTO_FREE char *prefix = xasprintf("%s%s.", hidden ? "." : "", basename(output));
	DIR *names = opendir(directory);

	for (const struct dirent *name; names && (name = readdir(names));) {
		const char *stamp = text__after(name->d_name, prefix);

		if (stamp && strspn(stamp, "0123456789") == STAMP_DIGITS && !stamp[STAMP_DIGITS])
			vector__push(paths, xasprintf("%.*s%s", directory_length(output), output,
						      name->d_name));
	}
	if (names)
		closedir(names);
}

int history__open(const char *path)
{
	CLEANUP(file_summary__deinit) struct file_summary summary = {};
	struct stat status;

	if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
		return -1;

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

	file_summary__read(&summary, fd);
	if (summary.is_ours)
		return fd;
	close_descriptor(&fd);
	return -1;
}

void history__deinit(struct history *history)
{
	vector__for_each (file, &history->files)
		free(file->path);
	vector__deinit(&history->files);
}

static void add(struct history *history, const char *path, bool is_of_this_run)
{
	AUTO_CLOSE const int fd = history__open(path);
	struct stat status;

	if (fstat(fd, &status) == 0)
		vector__push(&history->files,
			     (struct kept_file){ xstrdup(path), status.st_size,
						 stat__modified(&status), is_of_this_run });
}

static int compare_ages(const void *left_file, const void *right_file)
{
	const struct kept_file *left = left_file, *right = right_file;

	return COMPARE(left->modified, right->modified) ?: strcmp(left->path, right->path);
}

static void add_earlier(struct history *history, const char *but)
{
	CLEANUP(text_list__deinit) struct text_list paths = {};

	history__list(history->output, false, &paths);
	vector__for_each (path, &paths) {
		if (!but || strcmp(*path, but) != 0)
			add(history, *path, false);
	}
	vector__sort(&history->files, compare_ages);
	history->has_looked = true;
}

/* Those that someone else has removed take no room any more. */
static void forget_missing(struct history *history)
{
	size_t kept = 0;

	vector__for_each (file, &history->files) {
		if (access(file->path, F_OK) == 0)
			history->files.items[kept++] = *file;
		else
			free(file->path);
	}
	history->files.count = kept;
}

static uint64_t total_size(const struct history *history)
{
	uint64_t size = 0;

	vector__for_each (file, &history->files)
		size += file->size;
	return size;
}

static void remove_file(struct kept_file *file)
{
	AUTO_CLOSE const int fd = history__open(file->path);

	if (fd >= 0)
		unlink(file->path);
	free(file->path);
}

/* The newest stays, however large it is. */
static void remove_surplus(struct history *history)
{
	const struct output_settings *settings = history->settings;
	const uint64_t now = clock__read(CLOCK_REALTIME);
	uint64_t size = total_size(history), of_this_run = 0;
	size_t kept = 0;

	vector__for_each (file, &history->files)
		of_this_run += file->is_of_this_run;
	vector__for_each (file, &history->files) {
		if ((settings->kept_age && now > file->modified &&
		     now - file->modified > settings->kept_age) ||
		    (settings->kept_size && size > settings->kept_size &&
		     file != vector__last(&history->files)) ||
		    (settings->max_files && file->is_of_this_run &&
		     of_this_run > settings->max_files)) {
			size -= file->size;
			of_this_run -= file->is_of_this_run;
			remove_file(file);
		} else {
			history->files.items[kept++] = *file;
		}
	}
	history->files.count = kept;
}

void history__update(struct history *history, const char *path, bool is_of_this_run)
{
	const struct output_settings *settings = history->settings;
	const bool counts_earlier = settings->kept_age || settings->kept_size;

	if (counts_earlier && !history->has_looked)
		add_earlier(history, path);
	if (path && (counts_earlier || (settings->max_files && is_of_this_run)))
		add(history, path, is_of_this_run);
	if (settings->kept_size && total_size(history) > settings->kept_size)
		forget_missing(history);
	remove_surplus(history);
}
