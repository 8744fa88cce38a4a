#include "util/system/limits.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/system/directory.h"
#include "util/system/permissions.h"

#include <sched.h>
#include <sys/resource.h>

enum { USUAL_MLOCK_KB = 516 };

uint64_t limits__raise_descriptors(void)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max }) < 0)
		return limit.rlim_cur;
	return limit.rlim_max;
}

uint64_t limits__open_descriptors(void)
{
	AUTO_VECTOR struct u32_vector descriptors = {};

	/* The listing holds the descriptor through which it was read. */
	return directory__list_numbers(&descriptors, "/proc/self/fd") ? descriptors.count - 1 : 0;
}

/* Without a quota, version 2 says "max" and version 1 says -1. */
static uint32_t quota_of(const char *directory)
{
	AUTO_FREE char *quota = file__read_value("%s/cpu.max", directory)
					?: file__read_value("%s/cpu.cfs_quota_us", directory);
	AUTO_FREE char *v1_period = file__read_value("%s/cpu.cfs_period_us", directory);
	char *rest = NULL;
	const int64_t time = strtoll(quota ?: "", &rest, 10);
	const int64_t period = strtoll(v1_period ?: rest, NULL, 10);

	return time > 0 && period > 0 ? MIN((time - 1) / period + 1, (int64_t)UINT32_MAX)
				      : UINT32_MAX;
}

uint32_t limits__cpu_quota(const char *membership, const char *root)
{
	CLEANUP(text_list__deinit) struct text_list lines = {};
	uint32_t least = UINT32_MAX;

	text_list__split(&lines, membership, "\n");
	vector__for_each (line, &lines) {
		char *path = *line;
		const char *controllers = strsep(&path, ":") ? strsep(&path, ":") : NULL;

		if (!path || (*controllers && !strstr(controllers, "cpu")))
			continue;

		AUTO_FREE char *directory = xasprintf("%s/%s%s/", root, controllers, path);

		for (char *end; (end = strrchr(directory + strlen(root) + 1, '/'));) {
			*end = '\0';
			least = MIN(least, quota_of(directory));
		}
	}
	return least;
}

uint32_t limits__usable_cpus(void)
{
	enum { LONGEST_MEMBERSHIP = 64 * 1024, MOST_CPUS = 8192 };
	cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE] = {};
	SCRATCH(membership);

	error__delete(file__read("/proc/self/cgroup", LONGEST_MEMBERSHIP, &membership));
	sched_getaffinity(0, sizeof(allowed), allowed);

	const uint32_t count = MAX(CPU_COUNT_S(sizeof(allowed), allowed), 1);

	return MIN(count, limits__cpu_quota(output__string(&membership), "/sys/fs/cgroup"));
}

/* The kernel grants each user perf_event_mlock_kb per CPU, and charges the rest to the rlimit. */
uint64_t limits__lockable_bytes(void)
{
	struct permissions permissions;
	struct rlimit limit = {};

	permissions__read(&permissions);
	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (permissions.ipc_lock || permissions.paranoid < 0 || limit.rlim_cur == RLIM_INFINITY)
		return UINT64_MAX;

	const uint64_t page = sysconf(_SC_PAGESIZE);
	const uint64_t per_cpu = kernel_setting("perf_event_mlock_kb", USUAL_MLOCK_KB) * 1024;

	return (per_cpu / page * sysconf(_SC_NPROCESSORS_ONLN) + limit.rlim_cur / page) * page;
}
