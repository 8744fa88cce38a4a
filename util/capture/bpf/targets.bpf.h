/* For calls.bpf.c: whether the thread that runs is one of the target's. */
#pragma once

#include "util/capture/bpf/call_records.h"

const volatile struct call_settings settings = {};

#include "util/capture/bpf/tasks.bpf.h"
#include "util/capture/bpf/users.bpf.h"

enum { DEEPEST_CGROUP = 16 };

struct traced_thread {
	struct traced_call call; /* the system call that it is in, if that has a start */
	__u64 user_and_cgroup; /* for which the call's owner was made */
	__u8 is_introduced; /* a sample has had that owner */
	__u8 awaits_exec, is_excluded, is_known;
};

SPARSE_MAP(BPF_MAP_TYPE_TASK_STORAGE, 0, int, struct traced_thread) threads SEC(".maps");
SPARSE_MAP(BPF_MAP_TYPE_HASH, 4096, __u32, __u8) excluded SEC(".maps");

static __noinline int is_in_cgroups(const struct task_struct *task)
{
	const struct cgroup_subsys_state *state = cgroup_state_of(task);

	for (int level = 0; state && level < DEEPEST_CGROUP; level++) {
		const __u64 id = BPF_CORE_READ(state, cgroup, kn, id);

		for (int i = 0; i < settings.cgroup_count && i < MOST_TRACED_CGROUPS; i++) {
			if (id == settings.cgroups[i])
				return 1;
		}
		state = BPF_CORE_READ(state, parent);
	}
	return 0;
}

static __always_inline struct traced_thread *adopt(struct task_struct *task)
{
	struct traced_thread *thread =
		bpf_task_storage_get(&threads, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);

	if (thread && !thread->is_known) {
		const __u32 pid = pid_of(task);

		thread->is_excluded = !pid || bpf_map_lookup_elem(&excluded, &pid);
		thread->is_known = 1;
	}
	return thread;
}

/* NULL for any other. */
static __always_inline struct traced_thread *target_thread(struct task_struct *task)
{
	struct traced_thread *thread = NULL;

	if (settings.follows_tasks)
		thread = task->bpf_storage ? bpf_task_storage_get(&threads, task, NULL, 0) : NULL;
	else if ((!settings.filters_users || current_thread_is_theirs()) &&
		 (!settings.cgroup_count || is_in_cgroups(task)))
		thread = adopt(task);
	return thread && !thread->is_excluded ? thread : NULL;
}

SEC("iter/task")
int perf_adopt(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	const __u32 tid = task ? tid_of(task) : 0;
	struct traced_thread *thread =
		task && bpf_map_lookup_elem(&wanted, &tid) ? adopt(task) : NULL;

	if (thread)
		thread->awaits_exec = settings.awaits_exec;
	return 0;
}

SEC("tp_btf/sched_process_fork")
int perf_fork(__u64 *context)
{
	if (settings.inherits && target_thread((void *)context[0]))
		adopt((void *)context[1]);
	return 0;
}

/* Lets a probe that is open on all CPUs count only the target. */
SEC("kprobe")
int perf_gate(void *context __attribute__((unused)))
{
	const struct traced_thread *thread = target_thread(bpf_get_current_task_btf());

	return thread && !thread->awaits_exec;
}
