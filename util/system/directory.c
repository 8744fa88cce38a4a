#include "util/system/directory.h"

#include <ctype.h>
#include <dirent.h>

static DIR *open_directory(const char *path_format, va_list args)
{
	AUTO_FREE char *path = xvasprintf(path_format, args);

	return opendir(path);
}

static int compare_versions(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

bool directory__list(struct text_list *names, const char *path_format, ...)
{
	const size_t first = names->count;
	va_list args;

	va_start(args, path_format);
	DIR *directory = open_directory(path_format, args);
	va_end(args);

	if (!directory)
		return false;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (entry->d_name[0] != '.')
			vector__push(names, xstrdup(entry->d_name));
	}
	closedir(directory);
	if (names->count > first)
		qsort(names->items + first, names->count - first, sizeof(char *), compare_versions);
	return true;
}

bool directory__list_numbers(struct u32_vector *numbers, const char *path_format, ...)
{
	va_list args;

	va_start(args, path_format);
	DIR *directory = open_directory(path_format, args);
	va_end(args);

	if (!directory)
		return false;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (isdigit((unsigned char)entry->d_name[0]))
			vector__push(numbers, strtoul(entry->d_name, NULL, 10));
	}
	closedir(directory);
	return true;
}
