/*
 * The recorder's own knowledge of threads: their names, uids and mappings at the moment that its
 * records have reached. With it, a thread can be described to a reader at any point: when it
 * becomes a chosen user's, or when a new file begins.
 */
#pragma once

#include "util/session/address_space.h"
#include "util/system/thread_map.h"

#define UNKNOWN_UID UINT32_MAX

struct task_process {
	uint32_t references;
	int32_t pid, parent;
	uint32_t live_threads;
	struct address_space space; /* see task_process__list_mappings() */
	uint64_t last_mapping; /* the number of the latest; they rise through the table's life */
	uint32_t unchecked_mappings; /* added or described since it was compared with /proc */
	char *command_line; /* or NULL */
	bool command_line_is_news;
	bool is_hidden; /* its earlier mappings could not be read */
	bool chosen; /* by pid: a thread of it that was missed is chosen too */
	/* How much of it a reader knows; see util/capture/tasks/task_filter.c. */
	uint64_t version;
	uint64_t mappings_told; /* up to this number */
};

/* A pointer to one is valid until the table is next changed. */
struct task {
	int32_t tid;
	int32_t inner_tid; /* in its own pid namespace; 0 until it is asked for */
	uint32_t uid; /* the real one */
	char comm[16]; /* "" while it is unknown */
	bool chosen; /* by pid or tid, or as the child of such a thread */
	bool exited;
	struct task_process *process;
	uint64_t version;
	uint8_t *sleep; /* its off-CPU sample, while it is off the CPU and a later file may need
			   that */
};

struct task_table {
	const struct recording *recording;
	bool data_mappings, reads_command_lines, skips_earlier_mappings;
	VECTOR(struct task) tasks;
	struct id_map index_by_tid;
	struct id_map process_by_pid; /* an index into 'processes' */
	VECTOR(struct task_process *) processes;
	/* A ring of tids: a thread is still sampled after its exit record. */
	struct u32_vector exited;
	size_t exits;

	VECTOR(struct mapped_file *) files;
	size_t files_after_sweep;
	uint64_t mappings_made;
	/* What was missing from /proc, and is dropped once the records have passed that time. */
	VECTOR(struct absentee) absent;
	uint64_t absent_since; /* UINT64_MAX if nothing is */
	uint32_t checks;
};

void task_table__init(struct task_table *table, const struct recording *recording,
		      bool data_mappings);
void task_table__deinit(struct task_table *table);

static inline struct task *task_table__find(const struct task_table *table, int32_t tid)
{
	const uint32_t index = id_map__get(&table->index_by_tid, (uint32_t)tid);

	return index == ID_NONE ? NULL : &table->tasks.items[index];
}

/* Adds a thread of which nothing more is known. It replaces any other of that tid. */
struct task *task_table__add(struct task_table *table, struct thread_id id);
/* The same, with what /proc says of it now. If it is gone, it is added as one that has exited. */
struct task *task_table__add_running(struct task_table *table, struct thread_id id);

/* The parent is in the table. Returns the child. */
struct task *task_table__fork(struct task_table *table, int32_t parent_tid, struct thread_id child);
void task_table__exit(struct task_table *table, int32_t tid);

void task__set_comm(struct task *task, const char *comm);
void task__exec(struct task *task);
/* Accepts NULL. */
void task_process__set_command_line(struct task_process *process, const char *text);

void task_table__map(struct task_table *table, struct task_process *process,
		     const struct mmap_record *mmap);
DEFINE_VECTOR(mmap_records, struct mmap_record);
/* Appends those with a number above 'after'. They are valid until the table is next changed. */
void task_process__list_mappings(const struct task_process *process, uint64_t after,
				 struct mmap_records *records);

/*
 * The kernel reports no unmapping, and an exit record may be lost. Call the first every second,
 * with the time on the records' clock, and the second when a record is later than 'absent_since'.
 */
void task_table__find_absent(struct task_table *table, uint64_t now);
void task_table__drop_absent(struct task_table *table);
