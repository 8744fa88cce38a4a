#include "util/sched/map.h"

static void judge_new_name(struct sched_map *map, const struct sched_task *task)
{
	const struct text_list *names = &map->options->task_names;
	struct map_task *entry = &map->tasks.items[task->index];

	entry->judged_comm = task->comm;
	entry->is_chosen |= !names->count;
	for (size_t i = 0; i < names->count; i++) {
		if (comm__is_named(task->comm, names->items[i]) ||
		    (map->options->fuzzy_names && !sched_task__is_idle(task) &&
		     strstr(task->comm->raw, names->items[i])))
			entry->is_chosen = map->name_matched.items[i] = true;
	}
}

static inline void judge_name(struct sched_map *map, const struct sched_task *task)
{
	if (UNLIKELY(map->tasks.items[task->index].judged_comm != task->comm))
		judge_new_name(map, task);
}

static inline void judge_owner(struct sched_map *map, const struct sched_task *task)
{
	if (UNLIKELY(map->chooses_owners))
		map->tasks.items[task->index].had_chosen_owner |=
			sched_task__matches(task, map->options->filter);
}

static bool highlights_owners(const struct map_options *options)
{
	return options->highlighted_users || options->highlighted_cgroups;
}

static bool has_highlighted_owner(const struct map_options *options, const struct sched_task *task)
{
	if (sched_task__is_idle(task))
		return false;

	/* Both are asked, so that each learns what it has matched. */
	const bool by_user =
		options->highlighted_users && sched_task__matches(task, options->highlighted_users);
	const bool by_cgroup = options->highlighted_cgroups && task->owner.cgroup &&
			       sched_task__matches(task, options->highlighted_cgroups);

	return by_user || by_cgroup;
}

/* A run is judged when it ends, since only a task's own events tell its user and its cgroup. */
static inline void end_run(struct sched_map *map, uint32_t cpu)
{
	const size_t open_run = map->open_runs.items[cpu];

	if (open_run && highlights_owners(map->options)) {
		struct map_switch *start = &map->switches.items[open_run - 1];

		start->by_owner = has_highlighted_owner(
			map->options, map->scheduler->tasks.all.items[start->next]);
	}
}

static void add_switch(struct sched_map *map, const struct sched_event *event)
{
	const struct sched_task *next = event->change.next;

	vector__extend(&map->tasks, map->scheduler->tasks.all.count);
	vector__extend(&map->open_runs, event->cpu + 1);
	judge_name(map, event->task);
	judge_name(map, next);
	judge_owner(map, event->task);
	end_run(map, event->cpu);
	vector__push(&map->switches,
		     (struct map_switch){
			     event->time, event->task->index, next->index, next->comm->id,
			     event->cpu,
			     filter__in_range(map->options->filter, event->time, event->cpu) });
	map->open_runs.items[event->cpu] = map->switches.count;
}

static void finish(struct sched_map *map)
{
	const struct sched_tasks *tasks = &map->scheduler->tasks;

	vector__extend(&map->tasks, tasks->all.count);
	for (uint32_t cpu = 0; cpu < map->open_runs.count; cpu++)
		end_run(map, cpu);
	vector__for_each (task, &tasks->all) {
		struct map_task *entry = &map->tasks.items[(*task)->index];

		judge_name(map, *task);
		judge_owner(map, *task);
		entry->is_chosen &= entry->had_chosen_owner || !map->chooses_owners;
		entry->is_highlighted =
			sched_task__is_listed(*task, &map->options->highlighted_ids);
	}
	vector__for_each (change, &map->switches) {
		struct map_task *entry = &map->tasks.items[change->next];

		if (!entry->number && entry->is_chosen &&
		    !sched_task__is_idle(tasks->all.items[change->next]))
			entry->number = ++map->numbered_tasks;
	}
}

void sched_map__init(struct sched_map *map, struct scheduler *scheduler,
		     const struct map_options *options)
{
	struct sched_event event;

	*map = (struct sched_map){ .scheduler = scheduler,
				   .options = options,
				   .chooses_owners = filter__has_conditions(options->filter) };
	vector__extend(&map->name_matched, options->task_names.count);
	scheduler__ignore(scheduler, TRACEPOINT_WAKING);
	scheduler__ignore(scheduler, TRACEPOINT_WAKEUP);
	scheduler__ignore(scheduler, TRACEPOINT_MIGRATION);
	/* These tell the owner of a task that is never switched out. */
	if (!highlights_owners(options) && !map->chooses_owners)
		scheduler__ignore(scheduler, TRACEPOINT_RUNTIME);
	while (scheduler__next(scheduler, &event)) {
		if (event.kind == SCHED_SWITCH)
			add_switch(map, &event);
	}
	finish(map);
}

void sched_map__deinit(struct sched_map *map)
{
	vector__deinit(&map->switches);
	vector__deinit(&map->tasks);
	vector__deinit(&map->open_runs);
	vector__deinit(&map->name_matched);
}

void sched_map__warn_unmatched(const struct sched_map *map)
{
	const struct map_options *options = map->options;

	sched_tasks__warn_absent(&map->scheduler->tasks, &options->highlighted_ids);
	for (size_t i = 0; i < options->task_names.count; i++) {
		if (!map->name_matched.items[i])
			log__warn(map->scheduler->session->log,
				  "no task in the trace is named '%s'",
				  options->task_names.items[i]);
	}
	if (options->highlighted_users)
		filter__warn_unmatched(options->highlighted_users);
	if (options->highlighted_cgroups)
		filter__warn_unmatched(options->highlighted_cgroups);
}
