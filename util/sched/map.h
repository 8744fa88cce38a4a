/*
 * The context switches of a whole trace, for "sched map". They are gathered before any is shown,
 * since the number of tasks decides the width of a name, and a task's later names and its process
 * decide whether it is chosen.
 */
#pragma once

#include "util/sched/scheduler.h"

struct map_options {
	struct filter *filter; /* chooses rows by time and CPU, and tasks by owner */
	struct u32_vector highlighted_ids; /* of threads or processes */
	struct filter *highlighted_users, *highlighted_cgroups; /* or NULL */
	struct text_list task_names; /* empty for all tasks */
	bool fuzzy_names;
};

struct map_switch {
	uint64_t time;
	uint32_t previous, next; /* indexes of tasks */
	uint32_t comm; /* a name's id: that of the next task at the time */
	uint16_t cpu;
	bool is_in_range;
	bool by_owner; /* the run that begins here is highlighted for its user or its cgroup */
};

struct map_task {
	uint32_t number; /* for its short name: from 1, in order of first switch-in; or 0 */
	bool is_chosen; /* by any name and any owner that it ever had */
	bool had_chosen_owner;
	bool is_highlighted;
	const struct name *judged_comm;
};

struct sched_map {
	const struct scheduler *scheduler;
	const struct map_options *options;
	bool chooses_owners;
	VECTOR(struct map_switch) switches;
	VECTOR(struct map_task) tasks; /* by index */
	uint32_t numbered_tasks;
	VECTOR(size_t) open_runs; /* by CPU: one more than the index of its last switch */
	VECTOR(bool) name_matched; /* for each of the options' task names */
};

/* Reads the trace to its end. */
void sched_map__init(struct sched_map *map, struct scheduler *scheduler,
		     const struct map_options *options);
void sched_map__deinit(struct sched_map *map);

/* Warns of the ids, names, users and cgroups that matched no task. */
void sched_map__warn_unmatched(const struct sched_map *map);
