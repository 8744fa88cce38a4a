#include "util/capture/binaries/holder.h"

#include "util/base/clock.h"
#include "util/system/process.h"

/* A program that is not deleted may be about to run again. */
#define LINGERING (300 * NSEC_PER_MSEC)
#define ROLL_CALL_INTERVAL (5 * NSEC_PER_SEC)

/* A record that has arrived is passed on at the end of the next round. */
enum { ROUNDS_IN_ORDERING = 2 };

struct mapper {
	int32_t pid;
	struct address_space space;
	bool is_ending;
	bool has_stack_copy; /* all that it maps is marked as sampled */
	uint64_t ended_in; /* the round in which it was first seen to have; or 0 */
};

void holder__deinit(struct holder *holder)
{
	vector__for_each (mapper, &holder->mappers)
		address_space__deinit(&mapper->space);
	vector__for_each (binary, &holder->binaries)
		held_binary__delete(*binary);
	vector__deinit(&holder->mappers);
	vector__deinit(&holder->binaries);
	vector__deinit(&holder->ending);
	id_map__deinit(&holder->mapper_by_pid);
	id_map__deinit(&holder->binary_by_fd);
}

void holder__add(struct holder *holder, struct held_binary *binary)
{
	binary->opened_in = holder->round;
	id_map__set(&holder->binary_by_fd, binary->identity.binary.fd, holder->binaries.count);
	vector__push(&holder->binaries, binary);
}

struct held_binary *holder__find(const struct holder *holder, const struct held_file *file)
{
	const uint32_t index = file->pid ? id_map__get(&holder->binary_by_fd, file->fd) : ID_NONE;
	struct held_binary *binary = index == ID_NONE ? NULL : holder->binaries.items[index];

	return binary && memcmp(&binary->identity.binary, file, sizeof(*file)) == 0 ? binary : NULL;
}

static struct mapper *find_mapper(const struct holder *holder, int32_t pid)
{
	const uint32_t index = id_map__get(&holder->mapper_by_pid, (uint32_t)pid);

	return index == ID_NONE ? NULL : &holder->mappers.items[index];
}

static struct mapper *add_mapper(struct holder *holder, int32_t pid)
{
	id_map__set(&holder->mapper_by_pid, (uint32_t)pid, holder->mappers.count);
	vector__push(&holder->mappers, (struct mapper){ pid });
	return vector__last(&holder->mappers);
}

void holder__exec(struct holder *holder, int32_t pid)
{
	struct mapper *mapper = find_mapper(holder, pid);

	if (!mapper)
		return;
	address_space__deinit(&mapper->space);
	*mapper = holder->mappers.items[--holder->mappers.count];
	id_map__set(&holder->mapper_by_pid, (uint32_t)mapper->pid, mapper - holder->mappers.items);
	id_map__remove(&holder->mapper_by_pid, (uint32_t)pid);
}

void holder__map(struct holder *holder, const struct mmap_record *mmap, struct held_binary *binary)
{
	struct mapper *mapper = find_mapper(holder, mmap->pid);
	const uint64_t end = mmap->start + mmap->length;

	if (!binary) {
		const struct mapping *next =
			mapper ? address_space__first_from(&mapper->space, mmap->start) : NULL;

		if (next && next->start < end)
			address_space__remove(&mapper->space, mmap->start, end);
		return;
	}
	mapper = mapper ?: add_mapper(holder, mmap->pid);
	mapper->has_stack_copy = false;
	address_space__insert(&mapper->space,
			      &(struct mapping){ mmap->start, end, mmap->start - mmap->file_offset,
						 &held_binary__code(binary, mmap)->dso });
}

bool holder__has_mapping(const struct holder *holder, const struct mmap_record *mmap)
{
	const struct mapper *mapper = find_mapper(holder, mmap->pid);

	return mapper && address_space__search(&mapper->space, mmap->start);
}

void holder__fork(struct holder *holder, int32_t parent, int32_t child)
{
	holder__exec(holder, child);
	if (!find_mapper(holder, parent))
		return;

	struct mapper *mapper = add_mapper(holder, child);

	address_space__assign(&mapper->space, &find_mapper(holder, parent)->space);
}

void holder__exit(struct holder *holder, int32_t pid)
{
	struct mapper *mapper = find_mapper(holder, pid);

	if (mapper && !mapper->is_ending) {
		mapper->is_ending = true;
		vector__push(&holder->ending, pid);
	}
}

static struct held_code *code_of(const struct mapping *mapping)
{
	return CONTAINER_OF(mapping->dso, struct held_code, dso);
}

static void hit(struct mapper *mapper, uint64_t address)
{
	const struct mapping *mapping = address_space__find(&mapper->space, address);

	if (!mapping)
		return;
	code_of(mapping)->was_sampled = true;
	id_map__set(&code_of(mapping)->hits, address - mapping->bias, true);
}

static void note_stack_copy(struct mapper *mapper)
{
	AUTO_VECTOR struct mapping_vector mappings = {};

	address_space__list(&mapper->space, &mappings);
	vector__for_each (mapping, &mappings)
		code_of(mapping)->was_sampled = true;
	mapper->has_stack_copy = true;
}

void holder__add_sample(struct holder *holder, const struct record *record)
{
	struct mapper *mapper = find_mapper(holder, record->ids.pid);
	struct sample *sample = &holder->sample;

	if (!mapper)
		return;
	if (record->event->attr.sample_stack_user && !mapper->has_stack_copy)
		note_stack_copy(mapper);
	if (!record__as_sample(record, sample))
		return;
	hit(mapper, sample->ip);
	for (uint64_t i = 0; i < sample->callchain_count; i++)
		hit(mapper, load_u64(sample->callchain + i * sizeof(uint64_t)));
	for (uint64_t i = 0; sample->has_rare_fields && i < sample->branch_count; i++) {
		const uint8_t *branch = sample->branches + i * sizeof(struct perf_branch_entry);

		hit(mapper, load_u64(branch + offsetof(struct perf_branch_entry, from)));
		hit(mapper, load_u64(branch + offsetof(struct perf_branch_entry, to)));
	}
}

/* An exit record may be lost, or come before the process is described. */
static void call_roll(struct holder *holder)
{
	vector__for_each (mapper, &holder->mappers) {
		if (task__is_gone(mapper->pid))
			holder__exit(holder, mapper->pid);
	}
	holder->roll_called_at = clock__now();
}

/* The other threads of a process may go on, and their samples may still be on their way. */
static void drop_ended(struct holder *holder)
{
	size_t kept = 0;

	vector__for_each (pid, &holder->ending) {
		struct mapper *mapper = find_mapper(holder, (int32_t)*pid);

		if (!mapper || !mapper->is_ending)
			continue;
		if (!mapper->ended_in && process__has_ended(mapper->pid))
			mapper->ended_in = holder->round;
		if (mapper->ended_in && holder->round >= mapper->ended_in + ROUNDS_IN_ORDERING)
			holder__exec(holder, mapper->pid);
		else
			holder->ending.items[kept++] = *pid;
	}
	holder->ending.count = kept;
}

static bool has_ended(const struct holder *holder, struct held_binary *binary)
{
	struct stat status;

	if (held_binary__is_mapped(binary) ||
	    holder->round <= binary->opened_in + ROUNDS_IN_ORDERING) {
		binary->unmapped_since = 0;
		return false;
	}
	binary->unmapped_since = binary->unmapped_since ?: clock__now();
	return clock__now() - binary->unmapped_since >= LINGERING ||
	       !held_file__status(&binary->identity.binary, &status) || !status.st_nlink;
}

void holder__end_round(struct holder *holder, struct held_binaries *ended)
{
	struct held_binaries *binaries = &holder->binaries;

	holder->round++;
	if (clock__now() - holder->roll_called_at >= ROLL_CALL_INTERVAL)
		call_roll(holder);
	drop_ended(holder);
	for (size_t i = binaries->count; i--;) {
		struct held_binary *binary = binaries->items[i];

		if (!has_ended(holder, binary))
			continue;
		binaries->items[i] = binaries->items[--binaries->count];
		id_map__set(&holder->binary_by_fd, binaries->items[i]->identity.binary.fd, i);
		id_map__remove(&holder->binary_by_fd, binary->identity.binary.fd);
		vector__push(ended, binary);
	}
}
