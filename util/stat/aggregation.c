#include "util/stat/aggregation.h"

#include "util/base/file.h"
#include "util/system/directory.h"
#include "util/system/users.h"

struct labelled_cpu {
	char *label;
	int cpu;
};

/* A level that the architecture lacks is missing, or -1. */
static long topology_id(const char *sysfs, int cpu, const char *name)
{
	AUTO_FREE char *text =
		file__read_value("%s/devices/system/cpu/cpu%d/topology/%s", sysfs, cpu, name);

	return text ? MAX(strtol(text, NULL, 10), 0) : 0;
}

static const char *node_of(const char *sysfs, int cpu, struct text_list *files)
{
	directory__list(files, "%s/devices/system/cpu/cpu%d", sysfs, cpu);
	vector__for_each (file, files) {
		const char *number = text__after(*file, "node");

		if (number)
			return number;
	}
	return "0";
}

static char *label_cpu(enum aggregation_mode mode, const char *sysfs, int cpu)
{
	CLEANUP(text_list__deinit) struct text_list files = {};

	if (mode == AGGREGATE_NODE)
		return xasprintf("N%s", node_of(sysfs, cpu, &files));

	const long socket = topology_id(sysfs, cpu, "physical_package_id");
	const long die = topology_id(sysfs, cpu, "die_id");

	if (mode == AGGREGATE_SOCKET)
		return xasprintf("S%ld", socket);
	if (mode == AGGREGATE_DIE)
		return xasprintf("S%ld-D%ld", socket, die);
	return xasprintf("S%ld-D%ld-C%ld", socket, die, topology_id(sysfs, cpu, "core_id"));
}

static int compare_labels(const void *left, const void *right)
{
	return strverscmp(((const struct labelled_cpu *)left)->label,
			  ((const struct labelled_cpu *)right)->label);
}

static uint32_t add_unit(struct aggregation *aggregation, const char *label, int id)
{
	id_map__set(&aggregation->unit_by_id, id, aggregation->units.count);
	vector__push(&aggregation->units, (struct aggregation_unit){ xstrdup(label), id });
	return aggregation->units.count - 1;
}

static void add_topology(struct aggregation *aggregation, const struct cpu_map *cpus,
			 const char *sysfs)
{
	AUTO_VECTOR VECTOR(struct labelled_cpu) sorted = {};

	for (int cpu = -1; (cpu = cpu_map__next(cpus, cpu)) >= 0;)
		vector__push(&sorted, (struct labelled_cpu){
					      label_cpu(aggregation->mode, sysfs, cpu), cpu });
	vector__sort(&sorted, compare_labels);
	vector__for_each (item, &sorted) {
		const size_t count = aggregation->units.count;

		if (count && strcmp(vector__last(&aggregation->units)->label, item->label) == 0)
			id_map__set(&aggregation->unit_by_id, item->cpu, count - 1);
		else
			add_unit(aggregation, item->label, item->cpu);
		free(item->label);
	}
}

void aggregation__init(struct aggregation *aggregation, enum aggregation_mode mode,
		       const struct cpu_map *cpus, const char *sysfs)
{
	*aggregation = (struct aggregation){ mode };
	if (mode == AGGREGATE_ALL) {
		add_unit(aggregation, "", 0);
	} else if (mode == AGGREGATE_CPU) {
		for (int cpu = -1; (cpu = cpu_map__next(cpus, cpu)) >= 0;)
			add_unit(aggregation, "", cpu);
	} else if (mode < AGGREGATE_THREAD) {
		add_topology(aggregation, cpus, sysfs);
	}
}

void aggregation__add_users(struct aggregation *aggregation, const struct u32_vector *uids)
{
	vector__for_each (uid, uids) {
		AUTO_FREE char *name = users__describe(&(struct u32_vector){ uid, 1 });

		add_unit(aggregation, name, (int)*uid);
	}
}

void aggregation__deinit(struct aggregation *aggregation)
{
	vector__for_each (unit, &aggregation->units)
		free(unit->label);
	vector__deinit(&aggregation->units);
	id_map__deinit(&aggregation->unit_by_id);
	id_map__deinit(&aggregation->uid_by_tid);
}

uint32_t aggregation__unit_of_user(const struct aggregation *aggregation, uid_t uid)
{
	return id_map__get(&aggregation->unit_by_id, (int)uid);
}

static uint32_t uid_of_thread(struct aggregation *aggregation, pid_t tid)
{
	struct thread_status status;

	if (id_map__get(&aggregation->uid_by_tid, tid) == ID_NONE &&
	    thread_status__read(&status, tid))
		id_map__set(&aggregation->uid_by_tid, tid, status.uid);
	return id_map__get(&aggregation->uid_by_tid, tid);
}

uint32_t aggregation__unit_of_thread(struct aggregation *aggregation, pid_t tid, const char *comm)
{
	if (aggregation->mode == AGGREGATE_ALL)
		return 0;

	const uint32_t unit = id_map__get(&aggregation->unit_by_id, tid);
	struct thread_status status;

	if (unit != ID_NONE || tid < 0)
		return unit;
	return add_unit(aggregation,
			comm
				?: thread_status__read(&status, tid) ? status.comm
								     : "unknown",
			tid);
}

uint32_t aggregation__unit_of(struct aggregation *aggregation,
			      const struct event_descriptor *descriptor)
{
	if (aggregation->mode == AGGREGATE_USER)
		return aggregation__unit_of_user(
			aggregation, uid_of_thread(aggregation, descriptor->thread.tid));
	if (aggregation->mode == AGGREGATE_ALL || aggregation->mode == AGGREGATE_THREAD)
		return aggregation__unit_of_thread(aggregation, descriptor->thread.tid, NULL);
	return id_map__get(&aggregation->unit_by_id, descriptor->cpu);
}
