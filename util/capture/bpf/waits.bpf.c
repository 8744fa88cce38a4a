/*
 * Times each wait of the threads that the off-CPU event is open on. That event runs perf_leave(),
 * which begins a wait and decides whether its stack is sampled; the scheduler's tracepoints wake
 * and end it. A short wait without a sample is only added to the sums of its place, so the totals
 * are exact at any rate.
 */
#include "util/capture/bpf/quotas.bpf.h"
#include "util/capture/bpf/users.bpf.h"

/* NOLINTBEGIN(performance-no-int-to-ptr) */

/* The kernel lends the helpers that read memory only on these terms. */
const char perf_license[] SEC("license") = "Dual BSD/GPL";

#define MICROSECONDS(count) ((count)*1000ULL)
#define STACK_INTERVAL MICROSECONDS(2000) /* on each CPU, in the long run */
#define LONG_WAIT MICROSECONDS(10000) /* has a record of its own */
#define LONG_RUN MICROSECONDS(200)
#define SUMMING_TIME MICROSECONDS(100000)
#define NOTABLE_DELAY MICROSECONDS(20)

enum { SPARE_STACKS = 2048 }; /* for the first wait at a place */

struct cpu_state {
	__u64 since; /* its last switch */
	__u64 stacks_due; /* lies ahead by the stacks that were taken early */
	__u64 run_start, was_preempted; /* of the task that is leaving it */
	__u64 long_run_start, long_run_end; /* the last one, ... */
	struct probed_task long_runner; /* ... and whose it was */
	struct probed_waker waker;
	struct saved_thread saved;
};

MAP(BPF_MAP_TYPE_PERCPU_ARRAY, 1, __u32, struct cpu_state) cpus SEC(".maps");
MAP(BPF_MAP_TYPE_ARRAY, 1, __u32, struct wait_control) control SEC(".maps");
MAP(BPF_MAP_TYPE_PROG_ARRAY, 1, __u32, __u32) python SEC(".maps");
SPARSE_MAP(BPF_MAP_TYPE_TASK_STORAGE, 0, int, struct probed_thread) threads SEC(".maps");

static __always_inline struct probed_thread *thread_of(struct task_struct *task, int creates)
{
	return bpf_task_storage_get(&threads, task, NULL,
				    creates ? BPF_LOCAL_STORAGE_GET_F_CREATE : 0);
}

static __always_inline __u64 after(__u64 later, __u64 earlier)
{
	return later > earlier ? later - earlier : 0;
}

static __always_inline __u64 larger(__u64 left, __u64 right)
{
	return left > right ? left : right;
}

static __always_inline void clear_sums(struct probed_thread *thread)
{
	thread->summing_since = 0;
	for (int i = 0; i < PROBED_PLACES; i++) {
		thread->sums.places[i].times = (struct probed_times){};
		thread->sums.places[i].count = thread->sums.places[i].longest = 0;
	}
}

/* What does not fit into the ring is kept for later. */
static __noinline int send_sums(void *context, struct probed_thread *thread,
				const struct task_struct *task, __u64 now)
{
	fill_header(&thread->sums.header, PROBED_SUMS, task, now);
	if (send(context, &thread->sums, sizeof(thread->sums)))
		clear_sums(thread);
	return 0;
}

static __always_inline struct probed_place *place_at(struct probed_thread *thread, __u64 index)
{
	barrier_var(index);
	return &thread->sums.places[index % PROBED_PLACES];
}

__noinline int find_place(struct probed_thread *thread, __u64 key)
{
	for (int i = 0; thread && i < PROBED_PLACES; i++) {
		if (thread->sums.places[i].key == key)
			return i;
	}
	return -1;
}

static __noinline int note_ready(struct probed_thread *thread, const struct task_struct *task,
				 __u64 now, int move)
{
	struct quota_walk walk = { .now = now, .move = move };

	if (has_quota(task))
		walk_quotas(&walk, task);
	if (!thread)
		return 0;
	thread->woken = now;
	for (int i = 0; i < QUOTA_LEVELS; i++)
		thread->throttle_clocks[i] = walk.clocks[i];
	return 0;
}

static __always_inline void begin_wait(struct probed_thread *thread, const struct task_struct *task,
				       __u64 now, __u16 flags)
{
	struct probed_wait *wait = &thread->wait;

	wait->times = (struct probed_times){};
	wait->cause = (struct wait_cause){ .flags = flags };
	forget_file(&wait->file);
	wait->place = PROBED_PLACES;
	wait->has_sample = wait->holder.is_known = 0;
	wait->quota = 0;
	wait->lag = 0;
	thread->left = now;
	thread->runtime = task->se.sum_exec_runtime;
}

static __always_inline void forget_wait(struct probed_thread *thread)
{
	thread->left = thread->woken = 0;
	thread->wait.waker.is_known = thread->wait.woken_by_interrupt = 0;
}

/* Two waits with the same two registers nearly always have the same stack. */
static __always_inline __u64 key_of_place(struct task_struct *task, const struct wait_cause *cause,
					  const struct file *file, int is_precise)
{
	const __u64 kind = mix(1, (__u64)cause->call << 32 | cause->flags << 16 | cause->file_mode);

	if (!is_precise || cause->flags & CAUSE_PREEMPTED)
		return kind + !is_precise;
	return mix(mix(mix(kind, saved_register(task, settings.layout.ip_at)),
		       saved_register(task, settings.layout.sp_at)),
		   argument_of(cause->call) == ARGUMENT_FUTEX ? cause->arguments[0] : (__u64)file);
}

/* Sets the wait's place, and whether it is sampled. */
static __noinline int choose_place(void *context, struct probed_thread *thread,
				   struct cpu_state *cpu, const struct file *file)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct probed_wait *wait = &thread->wait;
	const __u64 now = thread->left, taken_early = after(cpu->stacks_due, now) / STACK_INTERVAL;
	const int has_spare = taken_early < settings.stacks_in_a_row + SPARE_STACKS;
	__u64 key = key_of_place(task, &wait->cause, file, 1);
	int index = find_place(thread, key);

	if (index < 0 && !has_spare) {
		key = key_of_place(task, &wait->cause, file, 0);
		index = find_place(thread, key);
	}
	if (index < 0) {
		index = (int)(thread->next_place++ % PROBED_PLACES);
		if (place_at(thread, index)->count)
			send_sums(context, thread, task, now);
		place_at(thread, index)->key = key;
		place_at(thread, index)->has_sample = 0;
	}

	struct probed_place *place = place_at(thread, index);

	place->cause = wait->cause;
	wait->place = index;
	wait->has_sample = place->has_sample ? taken_early < settings.stacks_in_a_row : has_spare;
	if (wait->has_sample)
		cpu->stacks_due = larger(cpu->stacks_due, now) + STACK_INTERVAL;
	return 0;
}

/* Divides the time since the thread left the CPU. */
static __noinline int time_wait(struct probed_thread *thread, const struct task_struct *task,
				__u64 now)
{
	struct probed_times *times = &thread->wait.times;
	const __u64 ready = thread->woken ? larger(thread->woken, thread->left) : now;
	struct quota_walk walk = { .now = now, .move = MOVE_ONTO_CPU };
	__u64 group = 0;

	times->blocked = after(ready, thread->left);
	times->runnable = after(now, ready);
	times->throttled = 0;
	if (!times->runnable || !has_quota(task))
		return 0;
	walk_quotas(&walk, task);
	for (int i = 0; i < QUOTA_LEVELS; i++) {
		const __u64 throttled = after(walk.clocks[i], thread->throttle_clocks[i]);

		if (throttled > times->throttled) {
			times->throttled = throttled;
			group = walk.groups[i];
		}
	}
	/* From Linux 6.18, a throttled task may run on until it leaves the kernel. */
	if (!group || times->runnable < NOTABLE_DELAY) {
		times->throttled = 0;
		return 0;
	}
	times->throttled -= after(times->throttled, times->runnable);
	times->runnable -= times->throttled;
	describe_quota(&thread->wait, group);
	return 0;
}

/* Of the task that is leaving the CPU and the last that kept it long, the one more in the way. */
static __always_inline void find_holder(struct probed_wait *wait, const struct cpu_state *cpu,
					const struct task_struct *leaving, __u64 now)
{
	const __u64 ready = now - wait->times.runnable;

	if (wait->times.runnable < NOTABLE_DELAY)
		return;
	if (after(cpu->long_run_end, larger(ready, cpu->long_run_start)) >
	    after(now, larger(ready, cpu->since)))
		wait->holder = cpu->long_runner;
	else if (leaving->pid)
		describe_current(&wait->holder);
}

static __always_inline void add_to_place(struct probed_thread *thread, __u64 now)
{
	struct probed_place *place = place_at(thread, thread->wait.place);
	const struct probed_times *times = &thread->wait.times;

	place->times.running += times->running;
	place->times.blocked += times->blocked;
	place->times.throttled += times->throttled;
	place->times.runnable += times->runnable;
	place->longest = larger(place->longest, times->blocked);
	place->end = now;
	place->count++;
	thread->summing_since = thread->summing_since ?: now;
}

static __always_inline int send_wait(void *context, struct probed_wait *wait,
				     const struct task_struct *task, __u64 time)
{
	__u64 size = wait->file.path.size;

	fill_header(&wait->header, PROBED_WAIT, task, time + wait->lag);
	barrier_var(size);
	return size <= sizeof(wait->file.path.names) &&
	       send(context, wait, __builtin_offsetof(struct probed_wait, file.path.names) + size);
}

static __always_inline void end_wait(void *context, struct probed_thread *thread,
				     const struct task_struct *task, const struct cpu_state *cpu,
				     __u64 now)
{
	struct probed_wait *wait = &thread->wait;

	time_wait(thread, task, now);
	if (settings.throttles_only) {
		/* It must come before the sample of this very tracepoint. */
		if (wait->times.throttled)
			send_wait(context, wait, task, now - NOTABLE_DELAY * 3 / 4);
		return;
	}
	if (wait->has_sample || now - thread->left >= LONG_WAIT || wait->place >= PROBED_PLACES ||
	    wait->times.throttled) {
		const __u8 index = wait->place;

		if (!wait->lag)
			find_holder(wait, cpu, bpf_get_current_task_btf(), now);
		if (index < PROBED_PLACES && !wait->has_sample &&
		    !place_at(thread, index)->has_sample)
			wait->place = PROBED_PLACES;

		const int was_sent = send_wait(context, wait, task, now);

		wait->place = index;
		if (was_sent && index < PROBED_PLACES)
			place_at(thread, index)->has_sample |= wait->has_sample;
		if (was_sent)
			return;
	}
	add_to_place(thread, now);
}

/* For a thread that runs although it has not been seen to arrive. */
static __always_inline __u64 time_run_unseen(const struct probed_thread *thread,
					     const struct task_struct *task, __u64 now)
{
	const __u64 run = after(task->se.sum_exec_runtime, thread->runtime),
		    gap = after(now, thread->left);

	return gap - after(gap, run);
}

/* A kernel may pass over the tracepoint. The scheduler's own count then says when the wait ended.
 */
static __noinline int end_unseen_wait(void *context, struct probed_thread *thread,
				      const struct cpu_state *cpu, __u64 now)
{
	const struct task_struct *task = bpf_get_current_task_btf();

	thread->wait.lag = time_run_unseen(thread, task, now);
	thread->run_start = now - thread->wait.lag;
	end_wait(context, thread, task, cpu, thread->run_start);
	forget_wait(thread);
	return 0;
}

SEC("perf_event")
int perf_leave(struct bpf_perf_event_data *context)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (!task->pid || task->flags & PF_EXITING ||
	    (settings.filters_users && !current_thread_is_theirs()))
		return 0;

	struct probed_thread *thread = thread_of(task, 1);
	const struct wait_control *state = only_entry(&control);
	struct cpu_state *cpu = only_entry(&cpus);

	/* Events on nested cgroups may both see it. */
	if (!thread || !state || !cpu || thread->left == cpu->since)
		return 0;
	if (thread->left)
		end_unseen_wait(context, thread, cpu, cpu->since);

	/* This follows the tracepoint, which has noted the time and the start of the run. */
	const __u64 now = cpu->since;
	const __u64 run_start =
		larger(larger(thread->run_start, state->enabled_at), cpu->run_start);
	const int was_preempted = cpu->was_preempted != 0;
	const struct file *file = NULL;

	thread->is_observed = 1;
	begin_wait(thread, task, now, was_preempted ? CAUSE_PREEMPTED : 0);
	thread->wait.times.running = after(now, run_start);
	if (was_preempted)
		note_ready(thread, task, now, MOVE_OFF_CPU);
	else
		file = find_cause(task, 1, &thread->wait.cause);
	/* A lock names its owner by the inner id, which must be known before another's wait ends.
	 */
	if (thread->next_place ? thread->summing_since && now - thread->summing_since > SUMMING_TIME
			       : inner_tid_of(task) != tid_of(task))
		send_sums(context, thread, task, now);
	choose_place(context, thread, cpu, file);
	if (!thread->wait.has_sample)
		return 0;
	if (file)
		describe_file(&thread->wait.file, file);
	bpf_tail_call(context, &python, 0);
	return 1;
}

SEC("tp_btf/sched_switch")
int perf_switch(__u64 *context)
{
	struct task_struct *leaving = (void *)context[1], *coming = (void *)context[2];
	const int was_preempted = (__u8)context[0] || !leaving->__state;
	const __u64 now = bpf_ktime_get_ns();
	struct cpu_state *cpu = only_entry(&cpus);
	struct probed_thread *thread = thread_of(coming, 0);

	if (!cpu)
		return 0;
	if (thread) {
		thread->wait.lag = 0;
		if (thread->left)
			end_wait(context, thread, coming, cpu, now);
		forget_wait(thread);
		thread->run_start = now;
	}
	if (has_quota(leaving)) {
		thread = settings.throttles_only && was_preempted ? thread_of(leaving, 1) : NULL;
		if (thread)
			begin_wait(thread, leaving, now, CAUSE_PREEMPTED);
		note_ready(thread, leaving, now, MOVE_OFF_CPU);
	}
	if (settings.throttles_only)
		return 0;
	if (!settings.follows_tasks && (thread = thread_of(leaving, 0)))
		thread->is_observed = 0;
	if (leaving->pid && now - cpu->since > LONG_RUN) {
		describe_current(&cpu->long_runner);
		cpu->long_run_start = cpu->since;
		cpu->long_run_end = now;
	}
	cpu->was_preempted = was_preempted;
	cpu->run_start = cpu->since;
	cpu->since = now;
	return 0;
}

/* An interrupt runs on a stack of its own, or else on that of a task that is in no system call. */
static __always_inline int is_interrupt(void *context, struct task_struct *task)
{
	const __u64 registers = bpf_task_pt_regs(task);
	const __u64 here = word_at(&context);

	return !task->pid || here < (__u64)BPF_CORE_READ(task, stack) ||
	       here > word_at(&registers) ||
	       (int)saved_register(task, settings.layout.call_at) == NO_CALL;
}

/* What is sent over the loopback arrives in a soft interrupt of its sender. */
static __always_inline int is_peer(struct task_struct *task, const struct probed_socket *ends)
{
	if (!ends->peer_port || argument_of(call_of(task)) != ARGUMENT_DESCRIPTOR)
		return 0;

	const struct sock *socket =
		socket_of(file_of(task, saved_register(task, settings.layout.arguments_at[0])));

	return BPF_CORE_READ(socket, __sk_common.skc_num) == ends->peer_port &&
	       bpf_ntohs(BPF_CORE_READ(socket, __sk_common.skc_dport)) == ends->own_port;
}

static __noinline int send_waker(void *context, const struct task_struct *woken, __u64 now)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct probed_thread *thread = thread_of(task, 0);
	struct cpu_state *cpu = only_entry(&cpus);

	if (!cpu || !thread || !thread->is_observed ||
	    task->flags & (PF_EXITING | PF_KTHREAD | PF_IO_WORKER))
		return 0;

	struct probed_waker *waker = &cpu->waker;
	const __u64 start = saved_register(task, settings.layout.sp_at) & -(__u64)WAKER_STACK_STEP;
	__u32 size = 0;

	fill_header(&waker->header, PROBED_WAKER, task, now);
	waker->woken_tid = tid_of(woken);
	bpf_probe_read_kernel(waker->registers, settings.layout.registers * sizeof(__u64),
			      (const void *)bpf_task_pt_regs(task));
	while (size < WAKER_STACK_SIZE &&
	       !bpf_probe_read_user(waker->stack + size, WAKER_STACK_STEP,
				    (const void *)(start + size)))
		size += WAKER_STACK_STEP;
	waker->stack_size = size;
	return send(context, waker, __builtin_offsetof(struct probed_waker, stack) + size);
}

SEC("tp_btf/sched_waking")
int perf_wake(__u64 *context)
{
	struct task_struct *woken = (void *)context[0], *task = bpf_get_current_task_btf();
	const int is_limited = settings.throttles_only && has_quota(woken);
	struct probed_thread *thread = is_limited ? thread_of(woken, 1) : thread_of(woken, 0);

	if (!thread || (thread->left && thread->wait.cause.flags & CAUSE_PREEMPTED))
		return 0;

	struct probed_wait *wait = &thread->wait;
	const __u64 now = bpf_ktime_get_ns();

	/* This may overtake the switch that begins the wait. */
	note_ready(thread, woken, now, MOVE_WAKES);
	if (is_limited && !BPF_CORE_READ_BITFIELD_PROBED(woken, on_cpu))
		begin_wait(thread, woken, now, CAUSE_PREEMPTED);
	if (settings.throttles_only || !thread->left ||
	    (!wait->has_sample && now - thread->left < LONG_WAIT))
		return 0;
	wait->woken_by_interrupt =
		is_interrupt(context, task) && !is_peer(task, &wait->file.socket);
	/* A signal ends a wait for a lock without releasing that. */
	if (wait->woken_by_interrupt ||
	    (argument_of(wait->cause.call) == ARGUMENT_FUTEX && !(task->flags & PF_EXITING) &&
	     !(wait->cause.flags & CAUSE_STOPPED) && argument_of(call_of(task)) != ARGUMENT_FUTEX))
		return 0;
	describe_current(&wait->waker);
	send_waker(context, woken, now);
	return 0;
}

SEC("tp_btf/sched_wakeup_new")
int perf_start(__u64 *context)
{
	struct task_struct *child = (void *)context[0];
	const struct probed_thread *parent = thread_of(bpf_get_current_task_btf(), 0);
	const int is_wanted = settings.throttles_only
				      ? has_quota(child)
				      : settings.inherits && parent && parent->is_observed;
	struct probed_thread *thread = is_wanted ? thread_of(child, 1) : NULL;
	const __u64 now = bpf_ktime_get_ns();

	if (!thread)
		return 0;
	thread->is_observed = 1;
	begin_wait(thread, child, now, CAUSE_PREEMPTED);
	return note_ready(thread, child, now, MOVE_WAKES);
}

SEC("tp_btf/sched_process_exit")
int perf_exit(__u64 *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct probed_thread *thread = thread_of(task, 0);
	const struct cpu_state *cpu = only_entry(&cpus);

	if (!thread || !cpu || (!thread->is_observed && !thread->summing_since))
		return 0;
	if (thread->left)
		end_unseen_wait(context, thread, cpu, bpf_ktime_get_ns());
	fill_header(&thread->sums.header, PROBED_THREAD, task, bpf_ktime_get_ns());
	send(context, thread, __builtin_offsetof(struct probed_thread, wait));
	clear_sums(thread);
	thread->is_observed = 0;
	return 0;
}

/*
 * An iterator is run again for a task whose record did not fit, so it changes nothing until then
 * that it could not repeat.
 */
SEC("iter/task")
int perf_adopt(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	const struct wait_control *state = only_entry(&control);
	struct cpu_state *cpu = only_entry(&cpus);
	const __u32 tid = task ? tid_of(task) : 0;

	if (!task || !state || !cpu || !bpf_map_lookup_elem(&wanted, &tid))
		return 0;

	struct probed_thread *thread = thread_of(task, 1);
	struct saved_thread *saved = &cpu->saved;

	if (!thread || (thread->run_start && thread->left != state->enabled_at) ||
	    thread->left > state->enabled_at)
		return 0;
	thread->is_observed = 1;
	if (!state->opens_waits || BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu))
		return 0;
	begin_wait(thread, task, state->enabled_at, task->__state ? 0 : CAUSE_PREEMPTED);
	if (thread->wait.cause.flags)
		return note_ready(thread, task, state->enabled_at, MOVE_WAKES);

	const struct file *file = find_cause(task, 0, &thread->wait.cause);

	if (file)
		describe_file(&thread->wait.file, file);
	thread->wait.has_sample = 1;
	saved->tid = tid;
	saved->stack_size =
		(int)bpf_get_task_stack(task, saved->kernel_stack, sizeof(saved->kernel_stack), 0);
	bpf_probe_read_kernel(saved->registers, settings.layout.registers * sizeof(__u64),
			      (const void *)bpf_task_pt_regs(task));
	bpf_seq_write(context->meta->seq, saved, sizeof(*saved));
	return 0;
}

SEC("iter/task")
int perf_flush(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct probed_thread *thread = task ? thread_of(task, 0) : NULL;
	const __u64 now = bpf_ktime_get_ns();

	if (!task || !thread || (!thread->is_observed && !thread->summing_since && !thread->left))
		return 0;
	/* It may have been woken as it ran, before this wait. */
	if (thread->left && task->__state && !(thread->wait.cause.flags & CAUSE_PREEMPTED))
		thread->woken = 0;
	if (thread->left) {
		thread->wait.lag = time_run_unseen(thread, task, now);
		time_wait(thread, task, now - thread->wait.lag);
	}
	fill_header(&thread->sums.header, PROBED_THREAD, task, now);
	if (bpf_seq_write(context->meta->seq, thread, sizeof(*thread)))
		return 0;
	clear_sums(thread);
	for (int i = 0; i < PROBED_PLACES; i++)
		thread->sums.places[i].has_sample = 0;
	thread->run_start = now;
	return 0;
}

/* NOLINTEND(performance-no-int-to-ptr) */
