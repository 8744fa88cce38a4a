#include "util/stat/cpu_times.h"

#include "util/base/file.h"

#include <ctype.h>

/* Counted from the first field after a task's name, or after a CPU's. See proc(5). */
enum { TASK_USER = 11, TASK_SYSTEM, TASK_CHILDREN_USER, TASK_CHILDREN_SYSTEM, TASK_FIELDS };
enum { CPU_USER, CPU_NICE, CPU_SYSTEM, CPU_IDLE, CPU_IOWAIT, CPU_STOLEN = 7, CPU_FIELDS };

static void read_ticks(const char *text, uint64_t *nanoseconds, size_t count)
{
	const uint64_t tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);

	for (size_t i = 0; i < count; i++) {
		text += strspn(text, " ");
		nanoseconds[i] = strtoull(text, NULL, 10) * tick;
		text += strcspn(text, " ");
	}
}

static bool add_task(struct cpu_times *times, pid_t id, bool is_process)
{
	AUTO_FREE char *text = is_process ? file__read_value("/proc/%d/stat", id)
					  : file__read_value("/proc/%d/task/%d/stat", id, id);
	const char *name_end = text ? strrchr(text, ')') : NULL;
	uint64_t fields[TASK_FIELDS];

	if (!name_end)
		return false;
	read_ticks(name_end + 1, fields, TASK_FIELDS);
	times->user += fields[TASK_USER] + (is_process ? fields[TASK_CHILDREN_USER] : 0);
	times->system += fields[TASK_SYSTEM] + (is_process ? fields[TASK_CHILDREN_SYSTEM] : 0);
	return true;
}

static bool add_tasks(struct cpu_times *times, const struct u32_vector *ids, bool are_processes)
{
	vector__for_each (id, ids) {
		if (!add_task(times, *id, are_processes))
			return false;
	}
	return true;
}

bool cpu_times__add_cpus(struct cpu_times *times, const struct cpu_map *cpus)
{
	AUTO_FREE char *text = file__read_value("/proc/stat");

	for (char *rest = text; rest;) {
		const char *number = text__after(strsep(&rest, "\n"), "cpu");
		uint64_t fields[CPU_FIELDS];
		char *end = NULL;

		if (!number || !isdigit((unsigned char)*number) ||
		    !cpu_map__has(cpus, strtol(number, &end, 10)))
			continue;
		read_ticks(end, fields, CPU_FIELDS);
		times->user += fields[CPU_USER] + fields[CPU_NICE];
		times->system += fields[CPU_SYSTEM];
		times->idle += fields[CPU_IDLE] + fields[CPU_IOWAIT];
		times->stolen += fields[CPU_STOLEN];
	}
	return text;
}

static uint64_t to_nanoseconds(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

bool cpu_times__read(struct cpu_times *times, const struct target *target,
		     const struct workload *workload)
{
	*times = (struct cpu_times){};
	switch (target->kind) {
	case TARGET_WORKLOAD:
		if (!workload->reaped)
			return add_task(times, workload->pid, true);
		times->user = to_nanoseconds(workload->usage.ru_utime);
		times->system = to_nanoseconds(workload->usage.ru_stime);
		return true;
	case TARGET_TASKS:
		return add_tasks(times, &target->pids, true) &&
		       add_tasks(times, &target->tids, false);
	case TARGET_CPUS:
		return cpu_times__add_cpus(times, &target->cpus);
	default:
		return false;
	}
}
