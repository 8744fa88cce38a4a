#include "util/system/limits.h"

#include "util/system/directory.h"
#include "util/system/permissions.h"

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
