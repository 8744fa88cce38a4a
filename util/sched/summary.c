#include "util/sched/summary.h"

#include <math.h>

void sched_summary__deinit(struct sched_summary *summary)
{
	vector__deinit(&summary->tasks);
	vector__deinit(&summary->idle_times);
	vector__deinit(&summary->idle_chains);
	id_map__deinit(&summary->idle_chain_places);
}

/* Welford's method. */
static void measure(struct run_statistics *runs, uint64_t length)
{
	const double deviation = (double)length - runs->mean;

	runs->minimum = runs->measured++ ? MIN(runs->minimum, length) : length;
	runs->maximum = MAX(runs->maximum, length);
	runs->total += length;
	runs->mean += deviation / (double)runs->measured;
	runs->squared_deviations += deviation * ((double)length - runs->mean);
}

double run_statistics__relative_error(const struct run_statistics *runs)
{
	const double count = (double)runs->measured;

	if (runs->measured < 2 || !runs->total)
		return 0;
	return 100 * sqrt(runs->squared_deviations / (count - 1) / count) / runs->mean;
}

static struct task_summary *entry_of(struct sched_summary *summary, const struct sched_task *task)
{
	vector__extend(&summary->tasks, task->index + 1);
	return &summary->tasks.items[task->index];
}

void sched_summary__add_run(struct sched_summary *summary, const struct sched_task *task,
			    const struct sched_event *event, uint64_t length)
{
	struct task_summary *entry = entry_of(summary, task);

	entry->task = task;
	entry->runs.count++;
	if (event->change.is_broken)
		entry->broken_runs++;
	else if (event->change.start)
		measure(&entry->runs, length);
}

void sched_summary__add_migration(struct sched_summary *summary, const struct sched_task *task)
{
	entry_of(summary, task)->migrations++;
}

void sched_summary__add_idle(struct sched_summary *summary, uint32_t cpu, const struct name *chain,
			     uint64_t length)
{
	vector__extend(&summary->idle_times, cpu + 1);
	summary->idle_times.items[cpu] += length;
	if (!chain)
		return;

	const uint64_t key = (uint64_t)cpu << 32 | chain->id;
	uint32_t place = id_map__get(&summary->idle_chain_places, key);

	if (place == ID_NONE) {
		place = summary->idle_chains.count;
		id_map__set(&summary->idle_chain_places, key, place);
		vector__push(&summary->idle_chains, (struct idle_chain){ cpu, chain });
	}
	summary->idle_chains.items[place].time += length;
	summary->idle_chains.items[place].count++;
}

static int compare_tasks(const void *left_entry, const void *right_entry)
{
	const struct sched_task *left = ((const struct task_summary *)left_entry)->task;
	const struct sched_task *right = ((const struct task_summary *)right_entry)->task;

	return COMPARE(left->tid, right->tid) ?: COMPARE(left->index, right->index);
}

static int compare_chains(const void *left_pointer, const void *right_pointer)
{
	const struct idle_chain *left = left_pointer, *right = right_pointer;

	return COMPARE(left->cpu, right->cpu) ?: COMPARE(right->time, left->time) ?: COMPARE(left->chain->id, right->chain->id);
}

void sched_summary__sort(struct sched_summary *summary)
{
	size_t kept = 0;

	vector__for_each (entry, &summary->tasks) {
		if (entry->task)
			summary->tasks.items[kept++] = *entry;
	}
	summary->tasks.count = kept;
	vector__sort(&summary->tasks, compare_tasks);
	vector__sort(&summary->idle_chains, compare_chains);
}
