#include "util/system/quotas.h"

#include "util/base/file.h"

bool quota__read(struct quota *quota, const struct cgroup_hierarchy *hierarchy, const char *path)
{
	const char *root = hierarchy->mount_point;
	AUTO_FREE char *limit = file__read_value("%s%s/%s", root, path,
						 hierarchy->is_v2 ? "cpu.max" : "cpu.cfs_quota_us");
	char *rest = NULL;
	const long long microseconds = limit ? strtoll(limit, &rest, 10) : 0;

	if (microseconds <= 0)
		return false;

	AUTO_FREE char *period =
		hierarchy->is_v2 ? NULL : file__read_value("%s%s/cpu.cfs_period_us", root, path);

	*quota = (struct quota){ microseconds * NSEC_PER_USEC,
				 strtoull(period ?: rest, NULL, 10) * NSEC_PER_USEC };
	return quota->period;
}

uint64_t quota__throttled_time(const struct cgroup_hierarchy *hierarchy, const char *path)
{
	const char *key = hierarchy->is_v2 ? "\nthrottled_usec " : "\nthrottled_time ";
	AUTO_FREE char *text = file__read_value("%s%s/cpu.stat", hierarchy->mount_point, path);
	const char *line = text ? strstr(text, key) : NULL;

	return line ? strtoull(line + strlen(key), NULL, 10) *
			       (hierarchy->is_v2 ? NSEC_PER_USEC : 1)
		    : 0;
}

bool quotas__exist(void)
{
	CLEANUP(cgroup_hierarchy__deinit) struct cgroup_hierarchy hierarchy = {};
	CLEANUP(cgroup_list__deinit) struct cgroup_list all = {};
	struct quota quota;

	if (cgroup_hierarchy__find(&hierarchy, "cpu", NULL))
		error__delete(cgroup_hierarchy__walk(&hierarchy, &all));
	vector__for_each (entry, &all) {
		if (quota__read(&quota, &hierarchy, entry->path))
			return true;
	}
	return false;
}
