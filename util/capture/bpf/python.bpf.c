/*
 * Runs before each sample, and for a thread of a known Python process, puts its frames into the
 * ring just ahead of that sample. A code object is told when it is first met, and again now and
 * then.
 */
#include "util/capture/bpf/maps.h"
#include "util/capture/bpf/users.bpf.h"
#include "util/runtime/python/steps.h"

#include <bpf/bpf_core_read.h>

/* The kernel lends the helpers that read memory only on these terms. */
const char perf_license[] SEC("license") = "Dual BSD/GPL";

enum { TOLD_SLOTS = 1 << 16, THREAD_SLOTS = 1 << 12, LARGEST_PTHREAD = 4096 };

/* libbpf finds these fields in the running kernel. */
struct mm_struct {
	unsigned long end_code, start_stack;
} __attribute__((preserve_access_index));

struct thread_struct {
	unsigned long fsbase; /* x86-64 */
	struct {
		unsigned long tp_value;
	} uw; /* arm64 */
} __attribute__((preserve_access_index));

struct task_struct {
	struct mm_struct *mm;
	struct thread_struct thread;
} __attribute__((preserve_access_index));

/* The verifier knows the context by this name, and wants it complete. None of it is read. */
struct bpf_perf_event_data {
	__u64 unused;
};

#define ARRAY_MAP(kind, value_type, count)                                                         \
	struct {                                                                                   \
		__uint(type, kind);                                                                \
		__uint(max_entries, count);                                                        \
		__type(key, __u32);                                                                \
		__type(value, value_type);                                                         \
	}

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MOST_PYTHON_PROGRAMS);
	__type(key, struct python_process_key);
	__type(value, struct python_process);
} processes SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} rings SEC(".maps");

ARRAY_MAP(BPF_MAP_TYPE_PERCPU_ARRAY, struct python_walk, 1) walks SEC(".maps");
/* In both, one entry may push out another. */
ARRAY_MAP(BPF_MAP_TYPE_ARRAY, __u64, TOLD_SLOTS) told SEC(".maps");
ARRAY_MAP(BPF_MAP_TYPE_ARRAY, __u64, THREAD_SLOTS) threads SEC(".maps");

const volatile struct python_settings settings = {};

PYTHON_STEP int python_walk__read(struct python_walk *walk __attribute__((unused)), void *buffer,
				  __u64 size, __u64 address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return !bpf_probe_read_user(buffer, size, (const void *)address);
}

static __always_inline void *entry_of(void *map, __u32 index)
{
	return bpf_map_lookup_elem(map, &index);
}

/* A pthread is where the thread pointer leads, or on arm64 just below. */
static __always_inline int enter_if_current(struct python_walk *walk, __u64 thread_pointer)
{
	return thread_pointer - walk->thread_id < LARGEST_PTHREAD &&
	       python_walk__begin_frames(walk);
}

/* The verifier follows a global function once, however often it is called. */
__noinline int try_next_thread(__u64 thread_pointer, __u32 slot)
{
	struct python_walk *walk = entry_of(&walks, 0);
	__u64 *remembered = entry_of(&threads, slot);

	if (!walk || !remembered)
		return 1;
	*remembered = python_walk__next_thread(walk);
	return !*remembered || enter_if_current(walk, thread_pointer);
}

/* Returns whether the walk is over. */
__noinline int add_next_frame(struct bpf_perf_event_data *context, __u64 period)
{
	struct python_walk *walk = entry_of(&walks, 0);

	if (!walk || !walk->frame)
		return 1;
	if (!python_walk__next_frame(walk))
		return 0;

	__u64 *mark = entry_of(&told, walk->code.key % TOLD_SLOTS);

	if (!mark || *mark == walk->code.key + period)
		return 0;

	const __u64 size = python__at_most(python_walk__complete_code(walk), sizeof(walk->code));

	if (size && !bpf_perf_event_output(context, &rings, BPF_F_CURRENT_CPU, &walk->code, size))
		*mark = walk->code.key + period;
	else
		walk->frame = 0;
	walk->stack.is_broken = *mark != walk->code.key + period;
	return 0;
}

static __always_inline void find_thread(struct python_walk *walk, const struct task_struct *task)
{
	const __u64 pointer = bpf_core_field_exists(task->thread.fsbase)
				      ? BPF_CORE_READ(task, thread.fsbase)
				      : BPF_CORE_READ(task, thread.uw.tp_value);
	const __u32 slot = bpf_get_current_pid_tgid() % THREAD_SLOTS;
	const __u64 *remembered = entry_of(&threads, slot);

	walk->thread_frame = 0;
	python_walk__begin_frames(walk);
	python_walk__read_thread(walk, remembered ? *remembered : 0);
	if (enter_if_current(walk, pointer))
		return;
	python_walk__begin_threads(walk);
	for (__u32 count = 0; count < PYTHON_MOST_THREADS && !try_next_thread(pointer, slot);
	     count++)
		continue;
}

SEC("perf_event")
int perf_python(struct bpf_perf_event_data *context)
{
	if (settings.filters_users && !current_thread_is_theirs())
		return 0;

	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const struct task_struct *task = (const struct task_struct *)bpf_get_current_task();
	const struct mm_struct *memory = BPF_CORE_READ(task, mm);

	if (!memory)
		return 1;

	const struct python_process_key key = { BPF_CORE_READ(memory, end_code),
						BPF_CORE_READ(memory, start_stack) };
	const struct python_process *process = bpf_map_lookup_elem(&processes, &key);
	struct python_walk *walk = entry_of(&walks, 0);

	if (!process || !walk)
		return 1;
	walk->process = *process;
	walk->seed = settings.seed;
	find_thread(walk, task);

	const __u64 period = bpf_ktime_get_ns() >> PYTHON_RETELLING_BITS;

	for (__u32 step = 0; step <= 2 * PYTHON_MOST_FRAMES && !add_next_frame(context, period);
	     step++)
		continue;
	bpf_perf_event_output(context, &rings, BPF_F_CURRENT_CPU, &walk->stack,
			      __builtin_offsetof(struct python_stack, frames) +
				      python__at_most(walk->stack.depth, PYTHON_MOST_FRAMES) *
					      sizeof(struct python_frame));
	return 1;
}
