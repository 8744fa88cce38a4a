/*
 * The recorded machine as it stood at one moment: threads, address spaces, the cgroup table and the
 * user table. Side-band records are applied in time order.
 */
#pragma once

#include "util/session/address_space.h"
#include "util/session/cgroup_table.h"
#include "util/session/user_table.h"

struct process {
	uint32_t references, exited_threads; /* each thread holds a reference */
	struct address_space space;
	/* Until the new program first runs, the user half of a stack still lies in the old one. */
	struct address_space before_exec;
	const struct name *command_line; /* or NULL */
};

/* A pointer to one is valid until the next record is applied: keep its serial, not its address. */
struct thread {
	int32_t pid, tid;
	int32_t parent_pid, parent_tid; /* -1 if unknown */
	uint32_t serial; /* dense, from 0; a reused tid gets a new one */
	uint32_t uid; /* or NO_UID */
	const struct name *comm; /* while it is unknown: ":tid" from machine__thread(), else ":?" */
	bool comm_is_known;
	bool is_idle;
	bool exited;
	bool was_gone; /* at the last look, with no record of that */
	bool running; /* as far as context-switch records tell */
	struct process *process;
	uint32_t snapshot; /* where the sequencer's chunk may have one of it */
};

struct machine {
	struct names *names;
	struct dso_table *dsos;
	VECTOR(struct thread *) threads; /* in no order */
	struct id_map thread_by_tid;
	struct thread *outsider; /* stands for all that have no id in the pid namespace */
	struct address_space kernel;
	struct address_space functions; /* that runtimes ran: see FUNCTION_BASE */
	bool has_placeholders;
	struct cgroup_table cgroups;
	struct user_table users;
	const struct name *nameless; /* names last for good, so ":tid" is made only on demand */
	uint32_t threads_made, first_of_boot; /* serials */
	bool follows_series; /* so a thread that is described again is the same one */
	bool keep_exited; /* otherwise a thread is freed once thousands more have exited */
	VECTOR(struct exited_thread) exited;
	uint32_t running_threads; /* the idle task aside */

	bool lets_go; /* see machine__let_go() */
	struct u32_vector changed_lately, changed_before; /* tids that exited or called exec */
	uint64_t roll_called_at;
};

void machine__init(struct machine *machine, struct names *names, struct dso_table *dsos);
void machine__deinit(struct machine *machine);
/* Forgets all, but goes on counting threads. */
void machine__reboot(struct machine *machine);

/* Two functions that no recording has, for a stack of which a view leaves nothing. */
#define NATIVE_PLACEHOLDER (2 * FUNCTION_BASE)
#define MANAGED_PLACEHOLDER (NATIVE_PLACEHOLDER + FUNCTION_LINES)
void machine__add_placeholders(struct machine *machine);

/* The ids are those of a pid namespace, so that a task with the id 0 is one outside it. */
void machine__confine(struct machine *machine);

/*
 * With 'lets_go', call it often: drops the mappings of the programs that had ended by the last
 * call.
 */
void machine__let_go(struct machine *machine);
/* See names__sweep(). */
void machine__mark_names(const struct machine *machine);

/* False for a record that is malformed. Those that do not concern the machine are ignored. */
MUST_CHECK bool machine__apply(struct machine *machine, const struct record *record);

/* Whether applying the record would change what workers read: the objects, cgroups or users. */
bool machine__must_be_alone(const struct machine *machine, const struct record *record);

/* NULL if there is no such thread. */
static inline struct thread *machine__find_thread(const struct machine *machine, int32_t tid)
{
	const uint32_t index = id_map__get(&machine->thread_by_tid, (uint32_t)tid);

	return index == ID_NONE ? NULL : machine->threads.items[index];
}

/* Makes the thread if it is new. 'pid' may be -1 where it is not known. */
struct thread *machine__thread(struct machine *machine, int32_t pid, int32_t tid);

void machine__set_running(struct machine *machine, struct thread *thread, bool running);

/* The thread of a sample in a CPU mode. One in user space also shows that an exec is complete. */
static inline struct thread *machine__sampled_thread(struct machine *machine, struct task_ids ids,
						     uint8_t mode)
{
	if (mode != PERF_RECORD_MISC_USER)
		return machine__thread(machine, ids.pid, ids.tid);

	/* The idle task shares its id with those outside a pid namespace, but stays in the kernel.
	 */
	struct thread *thread =
		LIKELY(ids.tid) ? machine__thread(machine, ids.pid, ids.tid) : machine->outsider;

	if (UNLIKELY(thread->process->before_exec.root))
		address_space__deinit(&thread->process->before_exec);
	return thread;
}
