#include "util/system/mounts.h"

#include "util/base/alloc.h"

#include <mntent.h>
#include <string.h>

char *mounts__find(const char *table, const char *type, const char *option)
{
	FILE *file = setmntent(table ? table : "/proc/self/mounts", "re");
	char buffer[2 * PATH_MAX];
	struct mntent mount;
	char *found = NULL;

	if (!file)
		return NULL;
	while (!found && getmntent_r(file, &mount, buffer, sizeof(buffer))) {
		if (strcmp(mount.mnt_type, type) == 0 && (!option || hasmntopt(&mount, option)))
			found = xstrdup(mount.mnt_dir);
	}
	endmntent(file);
	return found;
}
