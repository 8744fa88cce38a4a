#include "tests/support/sysfs.h"

#include "util/base/text.h"

#include <err.h>
#include <ftw.h>
#include <sys/stat.h>

#define ROOT_PREFIX "/tmp/perf-ng-sysfs."

static void write_file(char *path, const char *content)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}

	AUTO_FCLOSE FILE *file = fopen(path, "w");

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	fprintf(file, "%s\n", content);
}

void sysfs__make(const char *description)
{
	CLEANUP(text_list__deinit) struct text_list lines = {};
	char root[] = ROOT_PREFIX "XXXXXX";

	if (!mkdtemp(root))
		err(EXIT_FAILURE, "%s", root);
	setenv("SYSFS_PATH", root, 1);
	text_list__split(&lines, description, "\n");
	vector__for_each (line, &lines) {
		char *content = *line;
		const char *name = strsep(&content, " ");
		AUTO_FREE char *path = xasprintf(
			"%s%s%s", root, *name == '/' ? "" : "/bus/event_source/devices/", name);

		write_file(path, content ? content : "");
	}
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

int sysfs__remove(void **state)
{
	const char *root = getenv("SYSFS_PATH");
	const bool is_ours = root && text__after(root, ROOT_PREFIX);
	const int result = is_ours ? nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : 0;

	(void)state;
	unsetenv("SYSFS_PATH");
	return result;
}
