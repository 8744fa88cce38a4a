/*
 * Times the system calls and the traced functions of a target. A call that is to be shown becomes
 * one sample as it ends, with the texts that its arguments point at; any other is added to a sum.
 */
#include "util/capture/bpf/targets.bpf.h"

#include "util/base/buckets.h"
#include "util/capture/bpf/files.bpf.h"

/* NOLINTBEGIN(performance-no-int-to-ptr) */

/* The kernel lends the helpers that read memory only on these terms. */
const char perf_license[] SEC("license") = "Dual BSD/GPL";

#define NAME_LIFE 50000000ULL /* after which a file is named again, in nanoseconds */
#define LONGEST_SUMMED 100000000ULL /* so that the squares of a generation fit */

enum { LAST_ERROR = 4095, LONGEST_ADDRESS = 128, X86_NARROW_CALL = 2, ARM64_NARROW_TASK = 1 << 22 };
enum { TEXT_ROOM = sizeof(struct traced_text) + LONGEST_CALL_TEXT };

struct scratch {
	struct probed_name name;
	__u64 size; /* of the texts */
	struct traced_call call;
	__u8 texts[CALL_TEXTS * TEXT_ROOM];
};

struct named_file {
	__u64 id, time;
};

struct function_key {
	__u64 task, sp, number;
};

struct function_entry {
	__u64 start, return_address;
};

MAP(BPF_MAP_TYPE_PERCPU_ARRAY, 1, __u32, struct scratch) scratches SEC(".maps");
MAP(BPF_MAP_TYPE_ARRAY, FILE_NAME_SLOTS, __u32, struct named_file) named SEC(".maps");
SPARSE_MAP(BPF_MAP_TYPE_HASH, 1 << 16, struct sum_key, struct sum_value) sums SEC(".maps");
/* What an exception or a longjmp leaves behind is pushed out in time. */
MAP(BPF_MAP_TYPE_LRU_HASH, 1 << 16, struct function_key, struct function_entry)
entered SEC(".maps");
MAP_OF_EVENTS calls SEC(".maps");

volatile struct call_control control = {};

static __always_inline int is_narrow(const struct task_struct *task)
{
	return bpf_core_field_exists(task->thread_info.status)
		       ? task->thread_info.status & X86_NARROW_CALL
		       : task->thread_info.flags & ARM64_NARROW_TASK;
}

static __always_inline const volatile struct call_description *describe(int number, int narrow)
{
	__u64 index = (__u32)number < SYSTEM_CALLS ? number + (narrow ? SYSTEM_CALLS : 0)
						   : 2 * SYSTEM_CALLS;

	barrier_var(index);
	return &settings.calls[index < 2 * SYSTEM_CALLS ? index : 2 * SYSTEM_CALLS];
}

static __always_inline int error_of(const struct traced_call *call)
{
	return !(call->flags & CALL_IS_FUNCTION) && (__u64)-call->result <= LAST_ERROR
		       ? (int)-call->result
		       : 0;
}

/* The verifier knows the registers' type, and each index as a constant. */
static __noinline int read_arguments(struct traced_call *call, const __u64 *registers)
{
	for (int i = 0; call->flags & CALL_IS_NARROW && i < CALL_ARGUMENTS; i++)
		call->arguments[i] = (__u32)registers[settings.layout.narrow_arguments_at[i]];
	for (int i = 0; !(call->flags & CALL_IS_NARROW) && i < CALL_ARGUMENTS; i++)
		call->arguments[i] = registers[settings.layout.arguments_at[i]];
	return 0;
}

/* Sends the file's name, unless that was done a moment ago. Returns its id, or 0. */
static __noinline __u32 name_file(void *context, __u32 descriptor, __u64 now)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	const struct file *file = file_of(task, descriptor);

	if (!file)
		return 0;

	const struct inode *inode = BPF_CORE_READ(file, f_inode);
	const struct sock *socket = (BPF_CORE_READ(inode, i_mode) & FILE_TYPE) == FILE_IS_SOCKET
					    ? socket_of(file)
					    : NULL;
	/* A socket gets its ports later. Memory is reused at once, and an inode's number may be. */
	const __u64 detail = socket ? word_at(&socket->__sk_common.skc_dport)
				    : word_at(&BPF_CORE_READ(file, f_path.dentry)->d_name);
	const __u32 id =
		mix(mix(mix(1, (__u64)file), BPF_CORE_READ(inode, i_ino)), detail) >> 32 ?: 1;
	struct named_file *known = bpf_map_lookup_elem(&named, &(__u32){ id % FILE_NAME_SLOTS });
	struct scratch *scratch = only_entry(&scratches);

	if (!known || !scratch || (known->id == id && now - known->time < NAME_LIFE))
		return id;

	struct probed_name *name = &scratch->name;

	fill_header(&name->header, PROBED_NAME, task, now);
	name->id = id;
	forget_file(&name->file);
	describe_file(&name->file, file);

	__u64 size = name->file.path.size;

	barrier_var(size);
	if (size <= sizeof(name->file.path.names) &&
	    send(context, name, __builtin_offsetof(struct probed_name, file.path.names) + size))
		*known = (struct named_file){ id, now };
	return id;
}

/* The verifier follows a global function once, however often it is called. */
__noinline int add_text(__u64 argument, __u64 address, __u64 size, __u64 is_in_kernel)
{
	struct scratch *scratch = only_entry(&scratches);
	__u64 at = scratch ? scratch->size : 0;

	barrier_var(at);
	if (!scratch || at > sizeof(scratch->texts) - TEXT_ROOM || !address)
		return 0;

	__u8 *bytes = scratch->texts + at + sizeof(struct traced_text);
	__u64 taken = size < LONGEST_CALL_TEXT ? size : LONGEST_CALL_TEXT;
	long got = 0;

	barrier_var(taken);
	if (is_in_kernel)
		got = bpf_probe_read_kernel_str(bytes, LONGEST_CALL_TEXT, (const void *)address) -
		      1;
	else if (!size)
		got = bpf_probe_read_user_str(bytes, LONGEST_CALL_TEXT, (const void *)address) - 1;
	else if (taken <= LONGEST_CALL_TEXT)
		got = bpf_probe_read_user(bytes, taken, (const void *)address) ?: (long)taken;
	if (got < 0)
		return 0;
	__builtin_memcpy(scratch->texts + at, &(struct traced_text){ argument, size > taken, got },
			 sizeof(struct traced_text));
	scratch->size = at + sizeof(struct traced_text) + got;
	scratch->call.text_count++;
	return 0;
}

/* What a failed exec was given. Each word's text runs on from the last. */
__noinline int add_word(__u64 start, __u64 address)
{
	struct scratch *scratch = only_entry(&scratches);
	__u64 at = scratch ? scratch->size : 0;

	barrier_var(at);
	if (!scratch || at > sizeof(scratch->texts) - TEXT_ROOM ||
	    at - start > LONGEST_CALL_TEXT / 2)
		return 0;

	const long got = bpf_probe_read_user_str(scratch->texts + at, LONGEST_CALL_TEXT / 4,
						 (const void *)address);

	scratch->size = at + (got > 0 ? got : 0);
	return got > 0;
}

__noinline int add_words(__u64 argument, __u64 list, __u64 is_narrow_list)
{
	enum { MOST_WORDS = 32 };
	struct scratch *scratch = only_entry(&scratches);
	__u64 start = scratch ? scratch->size : 0, word = 1;

	barrier_var(start);
	if (!scratch || start > sizeof(scratch->texts) - TEXT_ROOM || is_narrow_list)
		return 0;
	scratch->size += sizeof(struct traced_text);
	for (int i = 0; i < MOST_WORDS; i++) {
		if (bpf_probe_read_user(&word, sizeof(word), (const __u64 *)list + i))
			word = 1;
		if (word <= 1 || !add_word(start, word))
			break;
	}
	__builtin_memcpy(
		scratch->texts + start,
		&(struct traced_text){ argument, word != 0,
				       scratch->size - start - sizeof(struct traced_text) },
		sizeof(struct traced_text));
	scratch->call.text_count++;
	return 0;
}

/* By now the kernel has brought in the pages that the arguments point at. 'program' is set after an
 * exec. */
__noinline int read_argument(__u64 role, __u64 index, __u64 program)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	const struct scratch *scratch = only_entry(&scratches);

	if (!scratch || index >= CALL_ARGUMENTS)
		return 0;

	const struct traced_call *call = &scratch->call;
	const __u64 value = call->arguments[index];
	const __u64 next = (&call->arguments[index])[1];
	__u32 size = next;

	if (role == ROLE_STRING)
		return add_text(index, program ?: value, 0, program);
	if (role == ROLE_WORDS && program)
		return add_text(index, task->mm->arg_start, task->mm->arg_end - task->mm->arg_start,
				0);
	if (role == ROLE_WORDS)
		return add_words(index, value, call->flags & CALL_IS_NARROW);
	if (role == ROLE_RETURNED_ADDRESS &&
	    (call->result < 0 || bpf_probe_read_user(&size, sizeof(size), (const void *)next)))
		return 0;
	return role >= ROLE_ADDRESS && size && size <= LONGEST_ADDRESS
		       ? add_text(index, value, size, 0)
		       : 0;
}

static __always_inline int add_to_sums(const struct traced_call *call)
{
	const __u64 duration = call->duration;
	const struct sum_key key = {
		call->owner,	call->number,
		error_of(call), settings.keeps_buckets ? bucket_of(duration) : 0,
		call->flags,	control.generation
	};
	struct sum_value *sum = bpf_map_lookup_elem(&sums, &key);

	if (!sum)
		return !bpf_map_update_elem(
			&sums, &key,
			&(struct sum_value){ 1, duration, duration, duration, duration * duration },
			BPF_NOEXIST);
	sum->count++;
	sum->total += duration;
	sum->squares += duration * duration;
	sum->least = duration < sum->least ? duration : sum->least;
	sum->most = duration > sum->most ? duration : sum->most;
	return 1;
}

/* Returns whether the call needs a sample. What cannot be summed does. */
static __noinline int conclude(struct traced_thread *thread, struct traced_call *call)
{
	const int is_shown = settings.samples && call->duration >= settings.least_duration &&
			     (!settings.only_failures || error_of(call));

	if (!settings.sums)
		return is_shown;

	const __u64 now_theirs =
		mix(mix(1, (__u32)bpf_get_current_uid_gid()),
		    settings.tells_cgroups ? cgroup_of(bpf_get_current_task_btf()) : 0);

	if (thread->user_and_cgroup != now_theirs) {
		thread->user_and_cgroup = now_theirs;
		thread->call.owner = mix(bpf_ktime_get_ns(), bpf_get_current_pid_tgid());
		thread->is_introduced = 0;
	}
	call->owner = thread->call.owner;
	if (is_shown || call->flags & CALL_HAS_NO_END)
		return is_shown;
	return !thread->is_introduced || call->flags & CALL_HAS_NO_START ||
	       call->duration > LONGEST_SUMMED || !add_to_sums(call);
}

static __always_inline void sample(void *context, struct traced_thread *thread, void *record,
				   __u64 size)
{
	thread->is_introduced |=
		!bpf_perf_event_output(context, &calls, BPF_F_CURRENT_CPU, record, size);
}

static __noinline int end_call(void *context, struct traced_thread *thread, __u64 program)
{
	struct traced_call *call = &thread->call;
	struct scratch *scratch = conclude(thread, call) ? only_entry(&scratches) : NULL;

	if (scratch) {
		const volatile struct call_description *type =
			describe(call->number, call->flags & CALL_IS_NARROW);

		scratch->call = *call;
		scratch->size = 0;
		for (int i = 0; i < CALL_ARGUMENTS; i++) {
			if (type->roles[i] > ROLE_DESCRIPTOR)
				read_argument(type->roles[i], i, program);
		}

		__u64 size = scratch->size;

		barrier_var(size);
		if (size <= sizeof(scratch->texts))
			sample(context, thread, &scratch->call, sizeof(*call) + size);
	}
	call->start = 0;
	return 0;
}

/* A descriptor is looked at now, since the call may close it. */
static __noinline int begin_call(void *context, struct traced_call *call, const void *registers,
				 __u64 now)
{
	const volatile struct call_description *type =
		describe(call->number, call->flags & CALL_IS_NARROW);
	__u64 files = 0;

	call->start = now;
	if (!settings.samples)
		return 0;
	read_arguments(call, registers);
	call->files[0] = call->files[1] = 0;
	for (int i = 0; i < CALL_ARGUMENTS && files < CALL_FILES; i++) {
		if (type->roles[i] == ROLE_DESCRIPTOR)
			call->files[files++] = name_file(context, call->arguments[i], now);
	}
	return 0;
}

SEC("tp_btf/sys_enter")
int perf_enter(__u64 *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const int number = (int)context[1], narrow = is_narrow(task);
	const __u8 traits = describe(number, narrow)->traits;
	struct traced_thread *thread = traits & CALL_IS_WANTED ? target_thread(task) : NULL;

	if (!thread || (thread->awaits_exec ? !(traits & CALL_RUNS_PROGRAM) : !control.is_on))
		return 0;

	struct traced_call *call = &thread->call;

	call->number = number;
	call->flags = narrow ? CALL_IS_NARROW : 0;
	begin_call(context, call, (const void *)context[0], bpf_ktime_get_ns());
	if (!(traits & CALL_NEVER_RETURNS))
		return 0;
	call->flags |= CALL_HAS_NO_END;
	call->result = 0;
	call->duration = 0;
	return end_call(context, thread, 0);
}

/* For a call that was under way when the trace began, or when the thread became the target's. */
static __noinline int begin_late(void *context, struct traced_thread *thread, const void *registers,
				 __s64 result)
{
	struct traced_call *call = &thread->call;
	const int narrow = is_narrow(bpf_get_current_task_btf());
	const int number = (int)word_at((const __u64 *)registers + settings.layout.call_at);
	const __u8 traits = describe(number, narrow)->traits;

	if (!(traits & CALL_IS_WANTED) || number < 0 || traits & CALL_RUNS_PROGRAM ||
	    (traits & CALL_FORKS && !result))
		return 0;
	call->number = number;
	call->flags = CALL_HAS_NO_START | (narrow ? CALL_IS_NARROW : 0);
	begin_call(context, call, registers, bpf_ktime_get_ns());
	return 1;
}

SEC("tp_btf/sys_exit")
int perf_exit(__u64 *context)
{
	const void *registers = (const void *)context[0];
	const __s64 result = (__s64)context[1];
	struct traced_thread *thread = target_thread(bpf_get_current_task_btf());

	if (!thread)
		return 0;

	struct traced_call *call = &thread->call;

	if (thread->awaits_exec || !control.is_on)
		call->start = 0;
	else if (call->start || begin_late(context, thread, registers, result)) {
		call->result = call->flags & CALL_IS_NARROW && (__u32)-result <= LAST_ERROR
				       ? (__s32)result
				       : result;
		call->duration =
			call->flags & CALL_HAS_NO_START ? 0 : bpf_ktime_get_ns() - call->start;
		end_call(context, thread, 0);
	}
	return 0;
}

/* An exec that succeeds ends here, where its path is still known. */
SEC("tp_btf/sched_process_exec")
int perf_exec(__u64 *context)
{
	const struct linux_binprm *program = (const void *)context[2];
	struct traced_thread *thread = target_thread((void *)context[0]);

	if (!thread)
		return 0;
	thread->awaits_exec = 0;
	thread->user_and_cgroup = 0;
	if (!thread->call.start)
		return 0;
	thread->call.result = 0;
	thread->call.duration = bpf_ktime_get_ns() - thread->call.start;
	return end_call(context, thread, (__u64)BPF_CORE_READ(program, filename));
}

static __always_inline __u64 register_at(const void *registers, __u8 index)
{
	return word_at((const __u64 *)registers + index);
}

static __always_inline __u64 return_address(const void *registers, __u64 sp)
{
	__u64 address = 0;

	if (settings.layout.link_at)
		return register_at(registers, settings.layout.link_at);
	bpf_probe_read_user(&address, sizeof(address), (const void *)sp);
	return address;
}

/* A return belongs to the entry that had the same stack pointer, and the same address to return to.
 */
SEC("kprobe")
int perf_function(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct traced_thread *thread = target_thread(task);

	if (!thread || thread->awaits_exec || !control.is_on)
		return 0;

	const __u64 now = bpf_ktime_get_ns(), cookie = bpf_get_attach_cookie(context);
	const enum probe_place place = cookie >> 32;
	const int has_popped =
		(place == AFTER_RETURN || place == AFTER_KERNEL_RETURN) && !settings.layout.link_at;
	const struct function_key key = { bpf_get_current_pid_tgid(),
					  register_at(context, settings.layout.sp_at) -
						  (has_popped ? sizeof(__u64) : 0),
					  (__u32)cookie };
	const __u64 address = place <= BEFORE_RETURN ? return_address(context, key.sp) : 0;

	if (place == BEFORE_BODY || place == BEFORE_KERNEL_BODY) {
		__sync_fetch_and_add(&control.open_functions, 1);
		bpf_map_update_elem(&entered, &key,
				    &(struct function_entry){ bpf_ktime_get_ns(), address },
				    BPF_ANY);
		return 0;
	}

	const struct function_entry *entry = bpf_map_lookup_elem(&entered, &key);

	if (!entry || (place == BEFORE_RETURN && entry->return_address != address))
		return 0;

	struct traced_call call = { entry->start, now - entry->start,
				    (__s64)register_at(context, settings.layout.result_at),
				    .number = (__s32)key.number, .flags = CALL_IS_FUNCTION };

	bpf_map_delete_elem(&entered, &key);
	__sync_fetch_and_add(&control.open_functions, -1);
	if (conclude(thread, &call))
		sample(context, thread, &call, sizeof(call));
	return 0;
}

/* NOLINTEND(performance-no-int-to-ptr) */
