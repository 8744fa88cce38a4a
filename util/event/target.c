#include "util/event/target.h"

#include "util/system/cgroups.h"
#include "util/system/users.h"

void target__deinit(struct target *target)
{
	vector__deinit(&target->pids);
	vector__deinit(&target->tids);
	vector__deinit(&target->uids);
	text_list__deinit(&target->users);
	text_list__deinit(&target->cgroups);
}

static struct error *resolve_cpus(struct target *target)
{
	struct cpu_map online;

	TRY(cpu_map__online(&online));
	target->cpus = target->cpu_list ? (struct cpu_map){} : online;
	if (target->cpu_list)
		TRY(cpu_map__parse(&target->cpus, target->cpu_list));
	for (int cpu = -1; (cpu = cpu_map__next(&target->cpus, cpu)) >= 0;) {
		if (cpu_map__has(&online, cpu))
			continue;

		SCRATCH(list);

		cpu_map__print(&online, &list);
		return error__hint(error__new("CPU %d is not online", cpu), "this machine has %s",
				   output__string(&list));
	}
	return NULL;
}

static struct error *check_cgroups(const struct target *target)
{
	CLEANUP(cgroup_hierarchy__deinit) struct cgroup_hierarchy hierarchy = {};

	if (target->cgroups.count)
		TRY(cgroup_hierarchy__init(&hierarchy, NULL));
	vector__for_each (name, &target->cgroups) {
		uint64_t id = 0;

		TRY(cgroup_hierarchy__id(&hierarchy, *name, &id));
	}
	return NULL;
}

/* Adds every task that exists, and returns the error of the first that does not. */
static struct error *add_tasks(const struct target *target, struct thread_map *threads)
{
	struct error *error = NULL;

	vector__for_each (pid, &target->pids)
		error = error__first(error, thread_map__add_process(threads, *pid));
	vector__for_each (tid, &target->tids)
		error = error__first(error, thread_map__add_thread(threads, *tid));
	return error;
}

static struct error *resolve_tasks(struct target *target, const struct log *log)
{
	CLEANUP(thread_map__deinit) struct thread_map threads = {};
	const char *option = target->pids.count ? "-p" : "-t";

	if (target->cgroups.count)
		return error__usage("-G cannot be combined with %s", option);
	if (target->uids.count)
		log__warn(log, "%s overrides -u", option);
	if (target->all_cpus)
		log__warn(log, "%s overrides -a", option);
	target->uids.count = 0;
	target->kind = TARGET_TASKS;
	return add_tasks(target, &threads);
}

struct error *target__resolve(struct target *target, bool has_workload, const struct log *log)
{
	vector__for_each (user, &target->users)
		TRY(users__parse(*user, &target->uids));
	TRY(resolve_cpus(target));
	if (target->descendants && !target->pids.count)
		return error__usage("--descendants needs -p");
	if (target->pids.count || target->tids.count || target->uids.count)
		TRY(thread_map__check_proc());
	if (target->pids.count || target->tids.count)
		return resolve_tasks(target, log);
	if (target->uids.count && target->all_cpus)
		log__warn(log, "-u overrides -a");
	if (target->uids.count)
		target->kind = TARGET_USERS;
	else if (target->all_cpus || target->cpu_list || target->cgroups.count || !has_workload)
		target->kind = TARGET_CPUS;
	else
		target->kind = TARGET_WORKLOAD;
	return check_cgroups(target);
}

struct error *target__find_threads(const struct target *target, struct thread_map *threads)
{
	if (target->kind == TARGET_USERS)
		return thread_map__add_users(threads, &target->uids);
	error__delete(add_tasks(target, threads));
	if (target->descendants)
		thread_map__add_descendants(threads, &target->pids);
	return NULL;
}
