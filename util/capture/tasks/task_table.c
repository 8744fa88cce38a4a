#include "util/capture/tasks/task_table.h"

#include "util/capture/tasks/existing_maps.h"

enum { EXITED_TASKS_KEPT = 4096 };

void task_table__init(struct task_table *table, const struct recording *recording,
		      bool data_mappings)
{
	*table = (struct task_table){ .recording = recording, .data_mappings = data_mappings };
	vector__extend(&table->exited, EXITED_TASKS_KEPT);
}

static struct task_process *find_process(const struct task_table *table, int32_t pid)
{
	const uint32_t index = id_map__get(&table->process_by_pid, (uint32_t)pid);

	return index == ID_NONE ? NULL : table->processes.items[index];
}

/* An earlier process of that pid lives on, unlisted, for as long as a task points at it. */
static struct task_process *start_process(struct task_table *table, int32_t pid)
{
	const uint32_t index = id_map__get(&table->process_by_pid, (uint32_t)pid);
	struct task_process *process = xcalloc(1, sizeof(*process));

	process->pid = pid;
	if (index != ID_NONE) {
		table->processes.items[index] = process;
	} else {
		id_map__set(&table->process_by_pid, (uint32_t)pid, table->processes.count);
		vector__push(&table->processes, process);
	}
	return process;
}

static void release_process(struct task_table *table, struct task_process *process)
{
	if (--process->references)
		return;
	if (find_process(table, process->pid) == process) {
		const uint32_t index = id_map__get(&table->process_by_pid, (uint32_t)process->pid);
		struct task_process *last = table->processes.items[--table->processes.count];

		table->processes.items[index] = last;
		id_map__set(&table->process_by_pid, (uint32_t)last->pid, index);
		id_map__remove(&table->process_by_pid, (uint32_t)process->pid);
	}
	mapping_log__release(process->mappings);
	free(process);
}

void task_table__deinit(struct task_table *table)
{
	vector__for_each (task, &table->tasks)
		release_process(table, task->process);
	vector__deinit(&table->tasks);
	vector__deinit(&table->processes);
	vector__deinit(&table->exited);
	id_map__deinit(&table->index_by_tid);
	id_map__deinit(&table->process_by_pid);
}

static void remove_task(struct task_table *table, struct task *task)
{
	const int32_t tid = task->tid;

	release_process(table, task->process);
	*task = table->tasks.items[--table->tasks.count];
	id_map__set(&table->index_by_tid, (uint32_t)task->tid, task - table->tasks.items);
	id_map__remove(&table->index_by_tid, (uint32_t)tid);
}

static struct task *insert_task(struct task_table *table, struct task task)
{
	struct task *earlier = task_table__find(table, task.tid);

	task.process->references++;
	if (earlier)
		remove_task(table, earlier);
	id_map__set(&table->index_by_tid, (uint32_t)task.tid, table->tasks.count);
	vector__push(&table->tasks, task);
	return vector__last(&table->tasks);
}

struct task *task_table__add(struct task_table *table, struct thread_id id)
{
	const struct task *earlier = task_table__find(table, id.tid);
	struct task_process *process = find_process(table, id.pid);

	if (!process || (earlier && id.tid == id.pid))
		process = start_process(table, id.pid);
	return insert_task(table, (struct task){ .tid = id.tid,
						 .uid = UNKNOWN_UID,
						 .chosen = process->chosen,
						 .process = process });
}

static void read_mappings(struct task_table *table, const struct task *task)
{
	CLEANUP(synthesis__deinit) struct synthesis maps;
	struct record record;

	synthesis__init(&maps, table->recording);
	task->process->is_hidden = !synthesis__process_maps(&maps, task->process->pid, task->tid,
							    table->data_mappings);
	for (size_t at = 0; next_record(table->recording, &maps.records, &at, &record);)
		mapping_log__add(&task->process->mappings, table->recording, &record);
}

struct task *task_table__add_running(struct task_table *table, struct thread_id id)
{
	struct thread_status status;
	const bool exists = thread_status__read(&status, id.tid) && status.pid == id.pid;
	struct task *task = task_table__add(table, id);

	if (exists) {
		task->uid = status.uid;
		task->process->parent = status.parent;
		task__set_comm(task, status.comm);
		if (!task->process->mappings)
			read_mappings(table, task);
	}
	if (!exists || status.exited)
		task_table__exit(table, id.tid);
	return task_table__find(table, id.tid);
}

struct task *task_table__fork(struct task_table *table, int32_t parent_tid, struct thread_id child)
{
	struct task task = *task_table__find(table, parent_tid);
	struct task_process *parent = task.process;

	task.tid = child.tid;
	task.exited = false;
	if (child.pid != parent->pid) {
		task.process = start_process(table, child.pid);
		task.process->parent = parent->pid;
		task.process->mappings = mapping_log__share(parent->mappings);
	}
	return insert_task(table, task);
}

void task_table__exit(struct task_table *table, int32_t tid)
{
	uint32_t *slot = &table->exited.items[table->exits++ % EXITED_TASKS_KEPT];
	struct task *oldest = task_table__find(table, (int32_t)*slot);

	if (oldest && oldest->exited && oldest->tid != tid)
		remove_task(table, oldest);
	*slot = tid;
	task_table__find(table, tid)->exited = true;
}

void task__set_comm(struct task *task, const char *comm)
{
	const size_t length = strnlen(comm, sizeof(task->comm) - 1);

	memcpy(task->comm, comm, length);
	task->comm[length] = '\0';
}

/* Any thread that calls exec takes over the first one's tid, whose exit was just reported. */
void task__exec(struct task *task)
{
	task->exited = false;
	mapping_log__release(STEAL(task->process->mappings));
	task->process->mappings_told = 0;
}
