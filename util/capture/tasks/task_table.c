#include "util/capture/tasks/task_table.h"

#include "util/capture/tasks/existing_maps.h"
#include "util/symbol/placement.h"
#include "util/system/process.h"

enum { EXITED_TASKS_KEPT = 4096, MANY_MAPPINGS = 512, CHECKS_PER_ROLL_CALL = 10 };

/* What a mapping holds, as the dso of an address space. Its 'bias' there is its number. */
struct mapped_file {
	struct dso dso;
	uint32_t major, minor;
	uint64_t generation;
	char path[];
};

/* A mapping, or else a thread. */
struct absentee {
	int32_t id;
	uint64_t start, number; /* 0 for a thread */
};

void task_table__init(struct task_table *table, const struct recording *recording,
		      bool data_mappings)
{
	*table = (struct task_table){ .recording = recording,
				      .data_mappings = data_mappings,
				      .absent_since = UINT64_MAX };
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
	address_space__deinit(&process->space);
	free(process->command_line);
	free(process);
}

void task_table__deinit(struct task_table *table)
{
	vector__for_each (task, &table->tasks) {
		release_process(table, task->process);
		free(task->sleep);
	}
	vector__for_each (file, &table->files)
		free(*file);
	vector__deinit(&table->files);
	vector__deinit(&table->absent);
	vector__deinit(&table->tasks);
	vector__deinit(&table->processes);
	vector__deinit(&table->exited);
	id_map__deinit(&table->index_by_tid);
	id_map__deinit(&table->process_by_pid);
}

static void remove_task(struct task_table *table, struct task *task)
{
	const int32_t tid = task->tid;

	task->process->live_threads -= !task->exited;
	release_process(table, task->process);
	free(task->sleep);
	*task = table->tasks.items[--table->tasks.count];
	id_map__set(&table->index_by_tid, (uint32_t)task->tid, task - table->tasks.items);
	id_map__remove(&table->index_by_tid, (uint32_t)tid);
}

static struct task *insert_task(struct task_table *table, struct task task)
{
	struct task *earlier = task_table__find(table, task.tid);

	task.process->references++;
	task.process->live_threads++;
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

static void sweep_files(struct task_table *table)
{
	size_t kept = 0;

	vector__for_each (file, &table->files) {
		if ((*file)->dso.mappings)
			table->files.items[kept++] = *file;
		else
			free(*file);
	}
	table->files_after_sweep = table->files.count = kept;
}

void task_table__map(struct task_table *table, struct task_process *process,
		     const struct mmap_record *mmap)
{
	if (address_space__has_code_for(&process->space, mmap))
		return;

	const size_t path_size = strlen(mmap->path) + 1;
	struct mapped_file *file = xmalloc(sizeof(*file) + path_size);

	if (table->files.count > 2 * table->files_after_sweep + MANY_MAPPINGS)
		sweep_files(table);
	*file = (struct mapped_file){ { .kind = mmap_record__kind(mmap),
					.build_id = mmap->build_id },
				      mmap->major,
				      mmap->minor,
				      mmap->inode_generation };
	memcpy(file->path, mmap->path, path_size);
	vector__push(&table->files, file);
	process->last_mapping = ++table->mappings_made;
	process->unchecked_mappings++;
	address_space__insert(&process->space,
			      &(struct mapping){ mmap->start, mmap->start + mmap->length,
						 process->last_mapping, &file->dso,
						 mmap->file_offset, mmap->inode, mmap->protection,
						 mmap->flags });
}

void task_process__list_mappings(const struct task_process *process, uint64_t after,
				 struct mmap_records *records)
{
	AUTO_VECTOR struct mapping_vector mappings = {};

	address_space__list(&process->space, &mappings);
	vector__for_each (mapping, &mappings) {
		const struct mapped_file *file =
			CONTAINER_OF(mapping->dso, struct mapped_file, dso);

		if (mapping->bias > after)
			vector__push(records, (struct mmap_record){
						      process->pid, process->pid, mapping->start,
						      mapping->end - mapping->start,
						      mapping->file_offset, file->major,
						      file->minor, mapping->inode, file->generation,
						      file->dso.build_id, mapping->protection,
						      mapping->flags, .path = file->path });
	}
}

static void read_mappings(struct task_table *table, struct task_process *process, int32_t tid)
{
	CLEANUP(synthesis__deinit) struct synthesis maps;
	struct mmap_record mmap;
	struct record record;

	synthesis__init(&maps, table->recording);
	process->is_hidden =
		!synthesis__process_maps(&maps, process->pid, tid, table->data_mappings);
	for (size_t at = 0; next_record(table->recording, &maps.records, &at, &record) &&
			    record__as_mmap(&record, &mmap);)
		task_table__map(table, process, &mmap);
	process->unchecked_mappings = 0;
}

static void find_unmapped(struct task_table *table, struct task_process *process)
{
	struct task_process present = { .pid = process->pid };
	AUTO_VECTOR struct mapping_vector mappings = {};

	process->unchecked_mappings = 0;
	read_mappings(table, &present, process->pid);
	if (present.space.root)
		address_space__list(&process->space, &mappings);
	vector__for_each (mapping, &mappings) {
		const struct mapping *next =
			address_space__first_from(&present.space, mapping->start);

		if (!next || next->start >= mapping->end)
			vector__push(
				&table->absent,
				(struct absentee){ process->pid, mapping->start, mapping->bias });
	}
	address_space__deinit(&present.space);
}

void task_table__find_absent(struct task_table *table, uint64_t now)
{
	if (table->absent.count)
		return;
	vector__for_each (process, &table->processes) {
		if ((*process)->unchecked_mappings >= MANY_MAPPINGS && (*process)->live_threads)
			find_unmapped(table, *process);
	}
	if (++table->checks % CHECKS_PER_ROLL_CALL == 0) {
		vector__for_each (task, &table->tasks) {
			if (!task->exited && task__is_gone(task->tid))
				vector__push(&table->absent, (struct absentee){ task->tid });
		}
	}
	if (table->absent.count)
		table->absent_since = now + NSEC_PER_SEC;
}

void task_table__drop_absent(struct task_table *table)
{
	vector__for_each (absentee, &table->absent) {
		const struct task *task = task_table__find(table, absentee->id);
		const struct mapping *mapping =
			task ? address_space__search(&task->process->space, absentee->start) : NULL;

		if (mapping && mapping->bias == absentee->number)
			address_space__remove(&task->process->space, mapping->start, mapping->end);
		else if (task && !absentee->number && !task->exited && task__is_gone(task->tid))
			task_table__exit(table, task->tid);
	}
	vector__deinit(&table->absent);
	table->absent_since = UINT64_MAX;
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
		if (!task->process->space.root && !table->skips_earlier_mappings)
			read_mappings(table, task->process, task->tid);
		if (table->reads_command_lines && !task->process->command_line) {
			task->process->command_line = process__command_line(id.tid);
			task->process->command_line_is_news = task->process->command_line;
		}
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
	task.sleep = NULL;
	if (child.pid != parent->pid) {
		task.process = start_process(table, child.pid);
		task.process->parent = parent->pid;
		task.process->last_mapping = parent->last_mapping;
		address_space__assign(&task.process->space, &parent->space);
		task_process__set_command_line(task.process, parent->command_line);
		task.process->command_line_is_news = false;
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

	struct task *task = task_table__find(table, tid);

	task->process->live_threads -= !task->exited;
	task->exited = true;
	free(STEAL(task->sleep));
	if (task->process->live_threads)
		return;
	address_space__deinit(&task->process->space);
	task_process__set_command_line(task->process, NULL);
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
	task->process->live_threads += task->exited;
	task->exited = false;
	address_space__deinit(&task->process->space);
	task->process->unchecked_mappings = 0;
	task_process__set_command_line(task->process, NULL);
}

void task_process__set_command_line(struct task_process *process, const char *text)
{
	if (strcmp(process->command_line ?: "", text ?: "") == 0)
		return;
	free(process->command_line);
	process->command_line = text ? xstrdup(text) : NULL;
	process->command_line_is_news = text;
}
