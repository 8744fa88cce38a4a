/*
 * Decides, record by record in time order, what is written. It follows every thread in its table,
 * lets through the records of those that are selected at that moment, and first tells the reader
 * what it has missed of them: name, uid and mappings. Of other threads, nothing gets through.
 */
#pragma once

#include "util/capture/tasks/cgroup_watch.h"
#include "util/capture/tasks/task_table.h"

struct task_filter {
	const struct capture_plan *plan;
	struct sink *sink;
	struct cgroup_watch *cgroups;
	struct task_table tasks;
	struct wait_writer *waits;
	/* The table has been read from /proc, and is ahead of the records that come now. */
	bool catching_up;
	bool keeps_sleeps; /* see struct task */
	struct synthesis news;
	uint64_t versions, first_version_of_file;
	struct id_map named_uids;
};

void task_filter__init(struct task_filter *filter, struct sink *sink, struct cgroup_watch *cgroups);
/* Accepts a zeroed filter. */
void task_filter__deinit(struct task_filter *filter);

/* Reads what runs now from /proc: the target's threads, and those that may become the target's. */
MUST_CHECK struct error *task_filter__add_running(struct task_filter *filter);
/* The same for threads whose records begin only now. */
void task_filter__add_newcomers(struct task_filter *filter, const struct thread_map *threads);

/* A new file knows nothing. A thread is described before its first record, or else by the second.
 */
void task_filter__begin_file(struct task_filter *filter);
void task_filter__describe_all(struct task_filter *filter);
/* Takes the kernel's records, and our private ones. */
void task_filter__add(struct task_filter *filter, const struct record *record);

/* A guess for a record that has just arrived, ahead of the table: is its thread selected? */
bool task_filter__may_select(const struct task_filter *filter, int32_t tid);
/* The same, but it believes the table. */
bool task_filter__selects(const struct task_filter *filter, int32_t tid);
bool task_filter__has_selected_task(const struct task_filter *filter);
