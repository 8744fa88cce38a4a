#include "util/capture/waits/blocked_threads.h"

#include "util/data/write/encode.h"
#include "util/runtime/process_memory.h"
#include "util/system/process.h"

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
	struct output saved;
	struct id_map saved_by_tid;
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

struct blocked_threads *blocked_threads__new(const struct task_filter *filter)
{
	struct blocked_threads *blocked = xmalloc(sizeof(*blocked));

	*blocked = (struct blocked_threads){ filter, unwind_arch__find(NULL),
					     .saved = OUTPUT_MEMORY, .record = OUTPUT_MEMORY };
	find_cgroups(blocked);
	return blocked;
}

void blocked_threads__delete(struct blocked_threads *blocked)
{
	if (!blocked)
		return;
	cgroup_hierarchy__deinit(&blocked->hierarchy);
	vector__deinit(&blocked->cgroup_by_event);
	output__deinit(&blocked->saved);
	id_map__deinit(&blocked->saved_by_tid);
	output__deinit(&blocked->record);
	free(blocked);
}

static void read_registers(const struct blocked_threads *blocked, struct sleeper *sleeper)
{
	const struct unwind_arch *arch = blocked->arch;
	const uint32_t at = id_map__get(&blocked->saved_by_tid, sleeper->id.tid);
	uint64_t *ip = &sleeper->registers[arch->sample_number[arch->ip]];
	struct thread_call call;

	if (at != ID_NONE) {
		memcpy(&sleeper->saved, blocked->saved.data + at, sizeof(sleeper->saved));
		saved_registers__renumber((const uint8_t *)sleeper->saved.registers,
					  sleeper->registers);
	} else if (thread__read_call(sleeper->id.tid, &call)) {
		sleeper->registers[arch->sample_number[arch->sp]] = call.sp;
		*ip = call.ip;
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
		while (chain.count <= (size_t)(attr->sample_max_stack ?: PERF_MAX_STACK_DEPTH) &&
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

void blocked_threads__find(struct blocked_threads *blocked, uint64_t time, struct thread_map *found)
{
	const struct task_filter *filter = blocked->filter;
	const struct capture_plan *plan = filter->plan;
	CLEANUP(thread_map__deinit) struct thread_map selected = {};

	/* A thread that is asleep is on none of the CPUs of -C. */
	if (plan->job.target->cpu_list)
		return;
	vector__for_each (task, &filter->tasks.tasks) {
		struct sleeper sleeper = { { task->process->pid, task->tid } };

		if (!task->exited && task_filter__selects(filter, task->tid) &&
		    (!plan->job.target->cgroups.count || find_event(blocked, &sleeper)))
			thread_map__add(&selected, sleeper.id.pid, sleeper.id.tid);
	}
	if (plan->wait_probe)
		wait_probe__adopt(plan->wait_probe, &selected, time, &blocked->saved);
	for (size_t at = 0; at + sizeof(struct saved_thread) <= blocked->saved.length;
	     at += sizeof(struct saved_thread))
		id_map__set(&blocked->saved_by_tid, load_u32(blocked->saved.data + at), at);
	vector__for_each (thread, &selected.threads) {
		if (plan->wait_probe ? id_map__get(&blocked->saved_by_tid, thread->tid) != ID_NONE
				     : thread__blocked_state(thread->tid))
			thread_map__add(found, thread->pid, thread->tid);
	}
}

bool blocked_threads__sample(struct blocked_threads *blocked, struct thread_id thread,
			     uint64_t time, struct record *sample)
{
	struct sleeper sleeper = { thread, .memory.pid = thread.tid };
	const struct evsel *evsel = blocked->arch ? find_event(blocked, &sleeper) : NULL;

	if (!evsel)
		return false;
	blocked->time = time;
	read_registers(blocked, &sleeper);
	encode_sample(blocked, evsel, &sleeper);
	process_memory__deinit(&sleeper.memory);
	record__init(sample, blocked->filter->sink->recording,
		     (const uint8_t *)blocked->record.data);
	return true;
}
