#include "util/data/read/listing.h"

#include "util/base/file.h"
#include "util/data/read/parts.h"
#include "util/data/read/summary.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

bool path__is_directory(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
	       !path__has_parts(path);
}

bool path__is_recording(const char *path)
{
	AUTO_CLOSE int fd = -1;
	CLEANUP(file_summary__deinit) struct file_summary summary;

	error__delete(file__open_regular(path, &fd));
	file_summary__read(&summary, fd);
	return summary.is_recording;
}

/* So that a damaged one is named, rather than passed over. Its exports are not meant. */
static bool is_named_as_recording(const char *path)
{
	const char *suffix = strstr(basename(path), ".data"), *last = strrchr(basename(path), '.');

	if (last && strlen(last + 1) == STAMP_DIGITS &&
	    strspn(last + 1, "0123456789") == STAMP_DIGITS)
		return true;
	return suffix && !suffix[strlen(".data") + strspn(suffix + strlen(".data"), ".0123456789")];
}

struct error *recordings__list(const char *path, struct text_list *paths)
{
	const size_t earlier = paths->count;

	if (!path__is_directory(path)) {
		vector__push(paths, xstrdup(path));
		return NULL;
	}

	DIR *names = opendir(path);

	if (!names)
		return error__errno(errno, "cannot read '%s'", path);
	for (const struct dirent *name; (name = readdir(names));) {
		AUTO_FREE char *file = xasprintf(
			"%s%s%s", path, text__ends_with(path, "/") ? "" : "/", name->d_name);

		if (name->d_type == DT_DIR
			    ? *name->d_name != '.' && path__has_parts(file)
			    : is_named_as_recording(file) || path__is_recording(file))
			vector__push(paths, STEAL(file));
	}
	closedir(names);
	if (paths->count == earlier)
		return error__new("'%s' is a directory without recordings", path);
	return NULL;
}

/* A program, a directory of sources or the file that takes the output may be named as a symbol is.
 */
bool word__names_recordings(const char *word)
{
	CLEANUP(text_list__deinit) struct text_list paths = {};
	struct stat status;

	if (word[0] == '-' || stat(word, &status) < 0)
		return false;
	if (!S_ISDIR(status.st_mode))
		return strchr(word, '/') || is_named_as_recording(word) ||
		       (!status.st_size && strchr(word, '.')) || path__is_recording(word);

	OWNED(error) none = recordings__list(word, &paths);

	return !none || strchr(word, '/');
}
