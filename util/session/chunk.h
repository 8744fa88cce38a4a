/*
 * What the sequencer hands to a worker: a run of records in time order, each sample with a snapshot
 * of its task. The machine may move on meanwhile. A zeroed chunk is empty.
 */
#pragma once

#include "util/data/read/reader.h"
#include "util/session/held_samples.h"
#include "util/session/machine.h"

/* Only the chunk's worker reads it, so the caches of its address spaces need no lock. */
struct task_snapshot {
	uint32_t serial; /* the thread's */
	uint32_t uid;
	const struct name *comm, *command_line;
	bool is_idle, exited;
	struct address_space user, before_exec, kernel, functions;
};

void task_snapshot__init(struct task_snapshot *task, const struct machine *machine,
			 const struct thread *thread);
void task_snapshot__deinit(struct task_snapshot *task);

/* A snapshot shares the roots of its trees, so any change to one gives the machine another root. */
static inline bool task_snapshot__is_current(const struct task_snapshot *task,
					     const struct machine *machine,
					     const struct thread *thread)
{
	return task->serial == thread->serial && task->comm == thread->comm &&
	       task->uid == thread->uid && task->exited == thread->exited &&
	       task->command_line == thread->process->command_line &&
	       task->user.root == thread->process->space.root &&
	       task->before_exec.root == thread->process->before_exec.root &&
	       task->kernel.root == machine->kernel.root &&
	       task->functions.root == machine->functions.root;
}

/* Whether frames of its stacks may be hidden. A view of one kind has its placeholders here. */
static inline bool task_snapshot__has_view(const struct task_snapshot *task)
{
	return task->functions.root;
}

/* The mapping of an address that was seen in a CPU mode (PERF_RECORD_MISC_USER, ...), or NULL. */
static inline const struct mapping *task_snapshot__mapping(struct task_snapshot *task, uint8_t mode,
							   uint64_t address)
{
	if (mode == PERF_RECORD_MISC_USER && UNLIKELY(address__is_function(address)))
		return address_space__find(&task->functions, address);
	if (mode == PERF_RECORD_MISC_USER)
		return address_space__find(&task->user, address)
			       ?: address_space__search(&task->before_exec, address);
	return mode == PERF_RECORD_MISC_KERNEL ? address_space__find(&task->kernel, address) : NULL;
}

struct chunk_item {
	struct record record;
	uint32_t task; /* ID_NONE for a record that gives no sample */
	uint32_t completed; /* ID_NONE for a sample that is whole in its record */
	uint32_t running_threads;
};

struct damage {
	uint64_t malformed_records, first_offset;
};

static inline void damage__add(struct damage *damage, struct damage more)
{
	if (!damage->malformed_records ||
	    (more.malformed_records && more.first_offset < damage->first_offset))
		damage->first_offset = more.first_offset;
	damage->malformed_records += more.malformed_records;
}

static inline void damage__add_record(struct damage *damage, const struct record *record)
{
	damage__add(damage, (struct damage){ 1, record->offset });
}

struct chunk {
	VECTOR(struct chunk_item) items;
	VECTOR(struct task_snapshot) tasks;
	VECTOR(struct sample) completed;
	uint64_t first_number; /* how many items came before it */
	struct damage damage; /* its worker adds to it */
	struct reader_totals totals;
	enum reader_status then;
	struct error *failure; /* with READER_END: for the chunk's user to take */

	/* The memory that its items, or those of earlier chunks, lead into. */
	struct held_list held_samples;
	struct batch *held_batches;
};

/* Both are for the sequencer's thread of the moment, since they release the machine's trees. */
void chunk__empty(struct chunk *chunk);
void chunk__deinit(struct chunk *chunk);
