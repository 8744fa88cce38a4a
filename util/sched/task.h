/*
 * The tasks of a scheduler trace. A task is one life of a thread id: it outlives its exit, and a
 * reused id is a new task. Each CPU has an idle task of its own.
 */
#pragma once

#include "util/resolve/filter.h"
#include "util/sched/decoder.h"

enum task_state { TASK_UNSEEN, TASK_RUNNING, TASK_SLEEPING, TASK_PREEMPTED, TASK_WOKEN, TASK_DEAD };

/* A task's way to a CPU. A time of 0 was not seen. */
struct task_wait {
	uint64_t left; /* when it last left a CPU */
	uint64_t ready; /* when it was woken or preempted */
	uint64_t arrived; /* when it got a CPU */
	const struct sched_task *waker; /* NULL after a preemption, or if it is not known */
	const struct name *waker_comm; /* at that time */
	uint64_t throttled; /* of the time since it was ready, ... */
	const struct name *quota; /* ... by this cgroup */
	bool preempted;
	bool left_is_broken,
		ready_is_broken; /* events may be missing between then and its arrival */
};

/* Only a task's own events tell its cgroup. */
struct task_owner {
	uint32_t uid; /* or NO_UID */
	const struct name *cgroup, *container; /* NULL if unknown */
};

struct sched_task {
	uint32_t index; /* dense, in order of first mention */
	int32_t kernel_tid; /* as tracepoints have it */
	int32_t tid; /* the same, but in a pid namespace its id there, or else minus the kernel's */
	int32_t pid, parent_pid; /* -1 if unknown */
	const struct name *comm;
	struct task_owner owner;
	uint32_t cpu; /* where it runs, waits or last ran; or NO_CPU */
	enum task_state state;
	struct task_wait wait; /* the one that goes on, or while it runs the one that led there */

	bool woken_early; /* during its last run, perhaps on its way to sleep */
	bool comm_is_tracked; /* by side-band records; otherwise it follows the tracepoints */
	bool exited; /* its last switch may be yet to come */
};

struct sched_tasks {
	struct session *session;
	VECTOR(struct sched_task *) all; /* by index; a task never moves */
	struct id_map by_tid; /* the kernel's */
	bool in_pid_namespace;
	struct arena arena;
};

void sched_tasks__deinit(struct sched_tasks *table);

/* Begins a new life of one of the kernel's thread ids. */
struct sched_task *sched_tasks__add(struct sched_tasks *table, int32_t tid);

/* The latest task with that id, or NULL. */
static inline struct sched_task *sched_tasks__find(const struct sched_tasks *table, int32_t tid)
{
	const uint32_t index = id_map__get(&table->by_tid, (uint32_t)tid);

	return index == ID_NONE ? NULL : table->all.items[index];
}

/* Follows a fork, a rename, an exit or a throttling. */
void sched_tasks__apply(struct sched_tasks *table, const struct record *record);

/* Warns of each id, of a thread or a process, that no task has. */
void sched_tasks__warn_absent(const struct sched_tasks *table, const struct u32_vector *ids);

static inline bool sched_task__is_idle(const struct sched_task *task)
{
	return task->tid == 0;
}

/* Whether the list holds its own id or that of its process. */
bool sched_task__is_listed(const struct sched_task *task, const struct u32_vector *ids);
/* Whether a name that was typed is a comm, which the kernel may have cut short. */
bool comm__is_named(const struct name *comm, const char *typed);

/* For a filter by ids, comm or owner. The second is for the task as it was under an earlier one. */
bool sched_task__matches(const struct sched_task *task, struct filter *filter);
bool sched_task__matches_as(const struct sched_task *task, struct task_owner owner,
			    struct filter *filter);
/* Its user, cgroup or container, as tables show it. */
const struct name *task_owner__name(struct task_owner owner, enum attribute_id id,
				    struct session *session);
