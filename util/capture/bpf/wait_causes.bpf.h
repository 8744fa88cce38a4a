/* For waits.bpf.c: who a task is, and what it is about to wait for. */
#pragma once

#include "util/capture/bpf/wait_records.h"

/* NOLINTBEGIN(performance-no-int-to-ptr) */

const volatile struct wait_settings settings = {};

#include "util/capture/bpf/files.bpf.h"

static __noinline int describe_current(struct probed_task *who)
{
	const struct task_struct *task = bpf_get_current_task_btf();

	who->pid = pid_of(task);
	who->tid = tid_of(task);
	who->uid = (__u32)bpf_get_current_uid_gid();
	who->is_known = 1;
	who->cgroup_id = cgroup_of(task);
	return (int)bpf_get_current_comm(who->comm, sizeof(who->comm));
}

static __always_inline int call_of(struct task_struct *task)
{
	if ((saved_register(task, settings.layout.mode_at) & settings.layout.mode_mask) !=
	    settings.layout.native_mode)
		return UNKNOWN_CALL;

	const int call = (int)saved_register(task, settings.layout.call_at);

	return call < 0 ? NO_CALL : call;
}

static __always_inline enum call_argument argument_of(int call)
{
	__u64 index = (__u32)call;

	barrier_var(index);
	return index < SYSTEM_CALLS ? settings.arguments[index] : ARGUMENT_OTHER;
}

/* An accepted socket has its listener's backlog, or its path. */
static __always_inline __u16 socket_flags(const struct sock *socket)
{
	const __u16 family = BPF_CORE_READ(socket, __sk_common.skc_family);
	const struct unix_sock *local = (const void *)socket;

	if (family == FAMILY_IPV4 || family == FAMILY_IPV6)
		return CAUSE_INTERNET |
		       (BPF_CORE_READ(socket, sk_max_ack_backlog) ? CAUSE_ACCEPTED : 0);
	return family == FAMILY_UNIX && bpf_core_type_exists(struct unix_sock) &&
			       BPF_CORE_READ(local, path.dentry)
		       ? CAUSE_ACCEPTED
		       : 0;
}

static __always_inline __u16 flags_of(const struct task_struct *task)
{
	const __u32 flags = task->flags;
	const int is_short_of_memory = bpf_core_field_exists(task->in_memstall) &&
				       BPF_CORE_READ_BITFIELD_PROBED(task, in_memstall);
	const int is_frozen = BPF_CORE_READ_BITFIELD_PROBED(task, frozen);

	return (BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait) ? CAUSE_IO : 0) |
	       (is_short_of_memory || (flags & (PF_MEMALLOC | PF_KTHREAD)) == PF_MEMALLOC
			? CAUSE_MEMORY
			: 0) |
	       (is_frozen || task->__state & TASK_STOPPED_OR_TRACED ? CAUSE_STOPPED : 0) |
	       (flags & (PF_KTHREAD | PF_IO_WORKER) ? CAUSE_KERNEL_THREAD : 0);
}

/* Fills in a zeroed cause. Returns the file that it is about, or NULL. */
static __always_inline const struct file *find_cause(struct task_struct *task, int is_current,
						     struct wait_cause *cause)
{
	__u32 words[3] = {};

	cause->flags = flags_of(task);
	cause->call = cause->flags & CAUSE_KERNEL_THREAD ? UNKNOWN_CALL : call_of(task);

	const enum call_argument argument = argument_of(cause->call);

	if (cause->call < 0)
		return NULL;
	for (int i = 0; i < 3; i++)
		cause->arguments[i] = saved_register(task, settings.layout.arguments_at[i]);
	if (argument == ARGUMENT_FUTEX && is_current) {
		bpf_probe_read_user(words, sizeof(words), (const void *)cause->arguments[0]);
		cause->futex_word = words[0];
		cause->mutex_owner = words[2];
	}
	if (argument == ARGUMENT_DESCRIPTOR)
		words[0] = cause->arguments[0];
	else if (argument != ARGUMENT_POLL_LIST || cause->arguments[1] != 1 || !is_current ||
		 bpf_probe_read_user(words, sizeof(*words), (const void *)cause->arguments[0]))
		return NULL;

	const struct file *file = file_of(task, words[0]);

	cause->file_mode = BPF_CORE_READ(file, f_inode, i_mode);
	cause->flags |= file ? CAUSE_HAS_FILE : 0;
	if ((cause->file_mode & FILE_TYPE) == FILE_IS_SOCKET)
		cause->flags |= socket_flags(socket_of(file));
	return file;
}

/* NOLINTEND(performance-no-int-to-ptr) */
