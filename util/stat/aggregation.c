#include "util/stat/aggregation.h"

#include "util/system/users.h"

struct labelled_cpu {
	char *label;
	int cpu;
};

static const enum aggregation_mode modes_by_number[] = {
	[0] = AGGREGATE_CPU, [1] = AGGREGATE_ALL,  [2] = AGGREGATE_SOCKET,
	[3] = AGGREGATE_DIE, [6] = AGGREGATE_CORE, [9] = AGGREGATE_NODE,
};

uint64_t aggregation_mode__number(enum aggregation_mode mode)
{
	for (size_t number = 0; number < ARRAY_SIZE(modes_by_number); number++) {
		if (modes_by_number[number] == mode)
			return number;
	}
	return 1;
}

enum aggregation_mode aggregation_mode__from_number(uint64_t number)
{
	return number < ARRAY_SIZE(modes_by_number) ? modes_by_number[number] : AGGREGATE_ALL;
}

static char *label_cpu(enum aggregation_mode mode, const struct topology *topology, int cpu)
{
	const struct cpu_place at =
		(size_t)cpu < topology->count ? topology->items[cpu] : (struct cpu_place){};

	switch (mode) {
	case AGGREGATE_NODE:
		return xasprintf("N%d", at.node);
	case AGGREGATE_SOCKET:
		return xasprintf("S%d", at.socket);
	case AGGREGATE_DIE:
		return xasprintf("S%d-D%d", at.socket, at.die);
	case AGGREGATE_CLUSTER:
		return xasprintf("S%d-D%d-CLS%d", at.socket, at.die, at.cluster);
	case AGGREGATE_CACHE:
		return xasprintf("S%d-D%d-L%d-ID%d", at.socket, at.die, at.cache_level, at.cache);
	default:
		return xasprintf("S%d-D%d-C%d", at.socket, at.die, at.core);
	}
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
			 const struct topology *topology)
{
	AUTO_VECTOR VECTOR(struct labelled_cpu) sorted = {};

	for (int cpu = -1; (cpu = cpu_map__next(cpus, cpu)) >= 0;)
		vector__push(&sorted, (struct labelled_cpu){
					      label_cpu(aggregation->mode, topology, cpu), cpu });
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
		       const struct cpu_map *cpus, const struct topology *topology)
{
	*aggregation = (struct aggregation){ mode };
	if (mode == AGGREGATE_ALL) {
		add_unit(aggregation, "", 0);
	} else if (mode == AGGREGATE_CPU) {
		for (int cpu = -1; (cpu = cpu_map__next(cpus, cpu)) >= 0;) {
			AUTO_FREE char *core = label_cpu(mode, topology, cpu);

			add_unit(aggregation, core, cpu);
		}
	} else if (mode < AGGREGATE_THREAD) {
		add_topology(aggregation, cpus, topology);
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
