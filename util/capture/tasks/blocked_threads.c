#include "util/capture/tasks/blocked_threads.h"

#include "util/capture/bpf/sleepers.h"
#include "util/data/write/encode.h"
#include "util/runtime/process_memory.h"
#include "util/system/process.h"

#include <elf.h>

enum {
	WORD = sizeof(uint64_t),
	SMALLEST_PAGE = 4096,
	MOST_REGISTERS = 64,
	ROOM_AFTER_STACK = 1024
};

struct blocked_threads {
	const struct task_filter *filter;
	const struct unwind_arch *arch;
	uint64_t time;
	struct cgroup_hierarchy hierarchy; /* zero if it is not needed, or not to be had */
	struct u64_vector cgroup_by_event; /* its id; 0 for one that has none */
	struct thread_map threads;
	struct output saved;
	struct id_map saved_by_tid;
	size_t next;
	struct output record;
};

/* What is known of one thread. */
struct sleeper {
	struct thread_id id;
	struct saved_thread saved;
	uint64_t registers[MOST_REGISTERS]; /* numbered as in a sample */
	bool is_in_user_space; /* unlike the kernel's own threads */
	uint64_t cgroup;
	struct process_memory memory;
};

static void find_cgroups(struct blocked_threads *blocked)
{
	const struct evlist *evlist = blocked->filter->plan->job.evlist;

	error__delete(cgroup_hierarchy__init(&blocked->hierarchy, NULL));
	vector__for_each (evsel, &evlist->events) {
		uint64_t *id = vector__append(&blocked->cgroup_by_event);

		if ((*evsel)->cgroup && blocked->hierarchy.mount_point)
			error__delete(
				cgroup_hierarchy__id(&blocked->hierarchy, (*evsel)->cgroup, id));
	}
}

struct blocked_threads *blocked_threads__new(const struct task_filter *filter, uint64_t time)
{
	const struct capture_plan *plan = filter->plan;
	struct blocked_threads *blocked = xmalloc(sizeof(*blocked));

	*blocked = (struct blocked_threads){ filter, unwind_arch__find(NULL), time,
					     .saved = OUTPUT_MEMORY, .record = OUTPUT_MEMORY };
	/* A thread that is asleep is on none of the CPUs of -C. */
	if (!blocked->arch || plan->job.target->cpu_list)
		return blocked;
	vector__for_each (task, &filter->tasks.tasks) {
		if (!task->exited && task_filter__selects(filter, task->tid) &&
		    thread__is_blocked(task->tid))
			thread_map__add(&blocked->threads, task->process->pid, task->tid);
	}
	if (!blocked->threads.threads.count)
		return blocked;
	find_cgroups(blocked);

	/* BPF has the ids of the first pid namespace. */
	OWNED(error) error = plan->permissions.in_pid_namespace
				     ? NULL
				     : sleepers__list(&blocked->threads, &blocked->saved);

	if (error)
		log__verbose(plan->job.log, "threads that are asleep are read from /proc: %s",
			     error->message);
	for (size_t at = 0; at + sizeof(struct saved_thread) <= blocked->saved.length;
	     at += sizeof(struct saved_thread))
		id_map__set(&blocked->saved_by_tid, load_u32(blocked->saved.data + at), at);
	return blocked;
}

void blocked_threads__delete(struct blocked_threads *blocked)
{
	if (!blocked)
		return;
	cgroup_hierarchy__deinit(&blocked->hierarchy);
	vector__deinit(&blocked->cgroup_by_event);
	thread_map__deinit(&blocked->threads);
	output__deinit(&blocked->saved);
	id_map__deinit(&blocked->saved_by_tid);
	output__deinit(&blocked->record);
	free(blocked);
}

static void read_registers(const struct blocked_threads *blocked, struct sleeper *sleeper)
{
	/* The number in a sample of each word of x86-64's pt_regs. On arm64 the two agree. */
	static const uint8_t x86_numbers[] = { 23, 22, 21, 20, 6,  1, 19, 18, 17, 16, 0,
					       2,  3,  4,  5,  63, 8, 10, 9,  7,  11 };
	const struct unwind_arch *arch = blocked->arch;
	const bool is_x86 = arch->elf_machine == EM_X86_64;
	const uint32_t at = id_map__get(&blocked->saved_by_tid, sleeper->id.tid);
	uint64_t *ip = &sleeper->registers[arch->sample_number[arch->ip]];

	if (at == ID_NONE) {
		thread__read_position(sleeper->id.tid,
				      &sleeper->registers[arch->sample_number[arch->sp]], ip);
	} else {
		memcpy(&sleeper->saved, blocked->saved.data + at, sizeof(sleeper->saved));
		for (size_t i = 0; i < (is_x86 ? ARRAY_SIZE(x86_numbers) : SAVED_REGISTERS); i++)
			sleeper->registers[is_x86 ? x86_numbers[i] : i] =
				sleeper->saved.registers[i];
	}
	sleeper->is_in_user_space = *ip && !(*ip >> 63);
}

/* The off-CPU event that would have seen the thread, or NULL. Also notes its cgroup. */
static const struct evsel *find_event(const struct blocked_threads *blocked,
				      struct sleeper *sleeper)
{
	const struct capture_plan *plan = blocked->filter->plan;
	AUTO_FREE char *path =
		blocked->hierarchy.mount_point
			? cgroup_hierarchy__path_of_thread(&blocked->hierarchy, sleeper->id.tid)
			: NULL;
	uint64_t id = 0;

	for (char *end = path ? strchr(path, '\0') : NULL;; end = strrchr(path, '/')) {
		if (end) {
			end[end == path] = '\0';
			error__delete(cgroup_hierarchy__id(&blocked->hierarchy, path, &id));
		}
		sleeper->cgroup = sleeper->cgroup ?: id;
		vector__for_each (evsel, &plan->job.evlist->events) {
			if (capture_plan__is_off_cpu_event(plan, *evsel) &&
			    (!(*evsel)->cgroup ||
			     blocked->cgroup_by_event.items[(*evsel)->index] == id))
				return *evsel;
		}
		if (!end || end == path || !path[1])
			return NULL;
	}
}

static void add_callchain(struct blocked_threads *blocked, const struct perf_event_attr *attr,
			  struct sleeper *sleeper)
{
	const struct unwind_arch *arch = blocked->arch;
	const size_t kernel_depth =
		attr->exclude_callchain_kernel ? 0 : MAX(sleeper->saved.stack_size, 0) / WORD;
	uint64_t record[2] = { sleeper->registers[arch->sample_number[arch->fp]],
			       sleeper->registers[arch->sample_number[arch->ip]] };
	AUTO_VECTOR struct u64_vector chain = {};

	if (kernel_depth)
		vector__push(&chain, PERF_CONTEXT_KERNEL);
	for (size_t i = 0; i < kernel_depth; i++)
		vector__push(&chain, sleeper->saved.kernel_stack[i]);
	if (sleeper->is_in_user_space && !attr->exclude_callchain_user) {
		vector__push(&chain, PERF_CONTEXT_USER);
		do
			vector__push(&chain, record[1]);
		while (chain.count <= (attr->sample_max_stack ?: PERF_MAX_STACK_DEPTH) &&
		       process_memory__read(&sleeper->memory, record[0], record, sizeof(record)) &&
		       record[1] < FUNCTION_BASE);
	}
	encode_u64(&blocked->record, chain.count);
	vector__for_each (address, &chain)
		encode_u64(&blocked->record, *address);
}

static void add_user_registers(struct output *out, uint64_t mask, const struct sleeper *sleeper)
{
	encode_u64(out,
		   sleeper->is_in_user_space ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_NONE);
	for (; sleeper->is_in_user_space && mask; mask &= mask - 1)
		encode_u64(out, sleeper->registers[__builtin_ctzll(mask)]);
}

static void add_stack_copy(struct blocked_threads *blocked, const struct perf_event_attr *attr,
			   struct sleeper *sleeper)
{
	struct output *out = &blocked->record;
	const uint64_t sp = sleeper->registers[blocked->arch->sample_number[blocked->arch->sp]];
	const size_t most = MIN(attr->sample_stack_user,
				(UINT16_MAX - ROOM_AFTER_STACK - out->length) / WORD * WORD);
	char *copy = output__reserve(out, most + WORD) + WORD;
	size_t size = 0;

	for (size_t part; sleeper->is_in_user_space && size < most; size += part) {
		part = MIN(most - size, SMALLEST_PAGE - (sp + size) % SMALLEST_PAGE);
		if (!process_memory__read(&sleeper->memory, sp + size, copy + size, part))
			break;
	}
	size -= size % WORD;
	memcpy(copy - WORD, &size, WORD);
	out->length += WORD + size;
	if (size)
		encode_u64(out, size);
}

/* Appends a word for each of the fields that the event has. */
static void add_zeroes(struct output *out, uint64_t fields)
{
	output__repeat(out, 0, (int64_t)__builtin_popcountll(fields) * WORD);
}

static void encode_sample(struct blocked_threads *blocked, const struct evsel *evsel,
			  struct sleeper *sleeper)
{
	const struct perf_event_attr *attr = &evsel->attr;
	const uint64_t fields = attr->sample_type;
	const bool has_kernel_stack = sleeper->saved.stack_size > 0;
	struct output *out = &blocked->record;

	out->length = 0;
	encode_record_begin(out, PERF_RECORD_SAMPLE,
			    OFF_CPU_MISC_WAS_FOUND | (has_kernel_stack ? PERF_RECORD_MISC_KERNEL
								       : PERF_RECORD_MISC_USER));
	if (fields & PERF_SAMPLE_IDENTIFIER)
		encode_u64(
			out,
			blocked->filter->sink->recording->events.items[evsel->index]->ids.items[0]);
	encode_u64(out,
		   has_kernel_stack
			   ? sleeper->saved.kernel_stack[0]
			   : sleeper->registers[blocked->arch->sample_number[blocked->arch->ip]]);
	encode_u32(out, sleeper->id.pid);
	encode_u32(out, sleeper->id.tid);
	encode_u64(out, blocked->time);
	add_zeroes(out, fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
				  PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD));
	add_callchain(blocked, attr, sleeper);
	if (fields & PERF_SAMPLE_RAW)
		encode_u64(out, sizeof(uint32_t));
	if (fields & PERF_SAMPLE_REGS_USER)
		add_user_registers(out, attr->sample_regs_user, sleeper);
	if (fields & PERF_SAMPLE_STACK_USER)
		add_stack_copy(blocked, attr, sleeper);
	add_zeroes(out, fields & (PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC |
				  PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR |
				  PERF_SAMPLE_PHYS_ADDR));
	if (fields & PERF_SAMPLE_CGROUP)
		encode_u64(out, sleeper->cgroup);
	add_zeroes(out, fields & (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE));
	encode_record_end(out, 0);
}

bool blocked_threads__next(struct blocked_threads *blocked, struct record *sample)
{
	while (blocked->next < blocked->threads.threads.count) {
		const struct thread_id id = blocked->threads.threads.items[blocked->next++];
		struct sleeper sleeper = { id, .memory.pid = id.tid };
		const struct evsel *evsel = find_event(blocked, &sleeper);

		if (!evsel)
			continue;
		read_registers(blocked, &sleeper);
		encode_sample(blocked, evsel, &sleeper);
		process_memory__deinit(&sleeper.memory);
		record__init(sample, blocked->filter->sink->recording,
			     (const uint8_t *)blocked->record.data);
		return true;
	}
	return false;
}
