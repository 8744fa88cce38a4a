#include "util/capture/runtimes/runtime_processes.h"

#include "util/base/clock.h"
#include "util/system/process.h"

#define ALIVE UINT64_MAX
#define ANNOUNCING_INTERVAL (10 * NSEC_PER_MSEC)

enum { CHECKS_UNTIL_IDLE = 30 };

static uint64_t hash_of(const struct python_process_key *key)
{
	return key->code_end * 0x9e3779b97f4a7c15ULL + key->stack_start;
}

/* Without address randomisation, unrelated processes have the same key. */
static void count_holder(struct runtime_processes *table, const struct python_process_key *key,
			 int change)
{
	const uint32_t before = id_map__get(&table->holders_by_key, hash_of(key));
	const uint32_t count = (before == ID_NONE ? 0 : before) + change;

	if (!key->code_end)
		return;
	id_map__set(&table->holders_by_key, hash_of(key), count);
	if (count)
		return;
	id_map__remove(&table->holders_by_key, hash_of(key));
	python_probe__remove(table->probe, key);
}

static struct runtime_image *retain(struct runtime_image *image)
{
	if (image)
		image->references++;
	return image;
}

static void release(struct runtime_processes *table, struct runtime_image *image)
{
	if (!image || --image->references)
		return;
	count_holder(table, &image->key, -1);
	free(image);
}

static void drop_what_was_learned(struct runtime_process *process)
{
	process_memory__deinit(&process->memory);
	python_sightings__deinit(&process->sightings);
	hotspot__delete(STEAL(process->vm));
}

/* With all earlier ones. */
static void delete_process(struct runtime_processes *table, struct runtime_process *process)
{
	for (struct runtime_process *earlier; process; process = earlier) {
		earlier = process->earlier;
		drop_what_was_learned(process);
		release(table, process->python);
		release(table, process->hotspot);
		free(process);
	}
}

void runtime_processes__deinit(struct runtime_processes *table)
{
	vector__for_each (process, &table->latest)
		delete_process(table, *process);
	vector__deinit(&table->latest);
	vector__deinit(&table->unannounced);
	id_map__deinit(&table->index_by_pid);
	id_map__deinit(&table->holders_by_key);
}

static struct runtime_process *latest_of(const struct runtime_processes *table, int32_t pid)
{
	const uint32_t index = id_map__get(&table->index_by_pid, (uint32_t)pid);

	return index == ID_NONE ? NULL : table->latest.items[index];
}

struct runtime_process *runtime_processes__find(const struct runtime_processes *table, int32_t pid,
						uint64_t time)
{
	struct runtime_process *process = latest_of(table, pid);

	while (process && time < process->since)
		process = process->earlier;
	return process && time <= process->until ? process : NULL;
}

static void end_process(struct runtime_process *process, uint64_t time)
{
	if (!process)
		return;
	process->until = MIN(process->until, time);
	process->memory.is_gone = true;
}

static struct runtime_process *add_process(struct runtime_processes *table, int32_t pid,
					   uint64_t time)
{
	struct runtime_process *process = xmalloc(sizeof(*process));

	*process =
		(struct runtime_process){ time, ALIVE, latest_of(table, pid), .memory.pid = pid };
	end_process(process->earlier, time);
	if (process->earlier) {
		table->latest.items[id_map__get(&table->index_by_pid, (uint32_t)pid)] = process;
	} else {
		id_map__set(&table->index_by_pid, (uint32_t)pid, table->latest.count);
		vector__push(&table->latest, process);
	}
	return process;
}

/* False if the kernel has not yet noted where the program lies. */
static bool announce(struct runtime_processes *table, struct runtime_process *process)
{
	struct runtime_image *image = process->python;
	uint64_t code_end = 0, stack_start = 0;

	if (!table->probe || !image || !image->file.python.is_known || process->memory.is_gone ||
	    !process__read_layout(process->memory.pid, &code_end, &stack_start))
		return true;

	const struct python_process_key key = { code_end, stack_start };
	const struct address_range *data = &image->file.python.untouched_data;

	image->announced_at = clock__now();
	if (!code_end || !stack_start || !python_probe__add(table->probe, &key, &image->python))
		return code_end;
	count_holder(table, &key, 1);
	count_holder(table, &image->key, -1);
	image->key = key;
	process_memory__touch(&process->memory, data->start, data->size);
	return true;
}

void runtime_processes__announce_pending(struct runtime_processes *table)
{
	size_t kept = 0;

	vector__for_each (pid, &table->unannounced) {
		struct runtime_process *process = latest_of(table, (int32_t)*pid);

		if (process && !announce(table, process))
			table->unannounced.items[kept++] = *pid;
	}
	table->unannounced.count = kept;
}

void runtime_processes__announce_again(struct runtime_processes *table,
				       struct runtime_process *process)
{
	if (clock__now() - process->python->announced_at >= ANNOUNCING_INTERVAL)
		announce(table, process);
}

static struct runtime_image **image_of(struct runtime_process *process, enum runtime_kind kind)
{
	return kind == RUNTIME_PYTHON ? &process->python : &process->hotspot;
}

bool runtime_processes__map(struct runtime_processes *table, const struct runtime_file *file,
			    const struct mmap_record *mmap)
{
	struct runtime_process *process = latest_of(table, mmap->pid);
	uint64_t bias = 0;

	if (!runtime_file__bias(file, mmap, &bias))
		return false;
	for (struct runtime_process *known = process; known; known = known->earlier) {
		const struct runtime_image *image = *image_of(known, file->kind);

		if (image && image->bias == bias && mmap->time <= known->until)
			return false;
	}
	if (!process || process->until != ALIVE || *image_of(process, file->kind))
		process = add_process(table, mmap->pid, mmap->time);

	struct runtime_image *image = *image_of(process, file->kind) = xmalloc(sizeof(*image));

	*image = (struct runtime_image){ 1, *file, bias };
	if (file->kind == RUNTIME_PYTHON) {
		image->python = file->python.process;
		image->python.runtime += bias;
		vector__push(&table->unannounced, mmap->pid);
	}
	return true;
}

void runtime_processes__begin_life(struct runtime_processes *table, int32_t pid, int32_t parent_pid,
				   uint64_t time)
{
	struct runtime_process *before = latest_of(table, pid);
	const struct runtime_process *parent = runtime_processes__find(table, parent_pid, time);

	if (before && before->since >= time)
		return;
	end_process(before, time);
	if (parent && parent->python)
		add_process(table, pid, time)->python = retain(parent->python);
}

/* Returns the process, or NULL if it and all before it are deleted. */
static struct runtime_process *prune(struct runtime_processes *table,
				     struct runtime_process *process, uint64_t passed)
{
	struct runtime_process **link = &process;

	while (*link && (*link)->until >= passed)
		link = &(*link)->earlier;
	delete_process(table, STEAL(*link));
	return process;
}

void runtime_processes__tidy(struct runtime_processes *table, uint64_t passed, uint64_t latest)
{
	size_t kept = 0;

	vector__for_each (item, &table->latest) {
		struct runtime_process *process = *item;
		const int32_t pid = process->memory.pid;

		/* Its last samples may still be in the rings. */
		if (process->until == ALIVE && process->memory.is_gone)
			end_process(process, latest);
		process->memory.is_gone |= process->until == ALIVE && task__is_gone(pid);
		if (++process->idle_checks == CHECKS_UNTIL_IDLE)
			drop_what_was_learned(process);
		id_map__remove(&table->index_by_pid, (uint32_t)pid);
		if (!prune(table, process, passed))
			continue;
		id_map__set(&table->index_by_pid, (uint32_t)pid, kept);
		table->latest.items[kept++] = process;
	}
	table->latest.count = kept;
}
