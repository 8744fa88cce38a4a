/* For waits.bpf.c: who a task is, and what it is about to wait for. */
#pragma once

#include "util/capture/bpf/kernel_types.bpf.h"
#include "util/capture/bpf/wait_records.h"

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

/* NOLINTBEGIN(performance-no-int-to-ptr) */

const volatile struct wait_settings settings = {};

enum { DEEPEST_NAMESPACE = 8, DEEPEST_PATH = 24 };
enum { FILE_TYPE = 0170000, FILE_IS_SOCKET = 0140000, FAMILY_UNIX = 1, FAMILY_IPV4 = 2 };
enum { FAMILY_IPV6 = 10 };

static __always_inline __u64 word_at(const void *address)
{
	__u64 word = 0;

	bpf_probe_read_kernel(&word, sizeof(word), address);
	return word;
}

static __always_inline const struct upid *id_at(const struct pid *pid, __u64 level)
{
	return (const void *)((const char *)&pid->numbers[0] +
			      level * bpf_core_type_size(struct upid));
}

/* As the thread knows itself. */
static __always_inline int inner_tid_of(const struct task_struct *task)
{
	const struct pid *pid = BPF_CORE_READ(task, thread_pid);
	const struct upid *id = id_at(pid, BPF_CORE_READ(pid, level));

	return BPF_CORE_READ(id, nr);
}

/* 0 if it has none in the recorder's pid namespace. */
static __noinline int id_in_namespace(const struct pid *pid)
{
	const __u32 deepest = BPF_CORE_READ(pid, level);

	for (__u32 level = 1; level < DEEPEST_NAMESPACE && level <= deepest; level++) {
		const struct upid *id = id_at(pid, level);

		if (BPF_CORE_READ(id, ns, ns.inum) == settings.pid_namespace)
			return BPF_CORE_READ(id, nr);
	}
	return 0;
}

static __always_inline int tid_of(const struct task_struct *task)
{
	return settings.pid_namespace ? id_in_namespace(BPF_CORE_READ(task, thread_pid))
				      : task->pid;
}

static __always_inline int pid_of(const struct task_struct *task)
{
	return settings.pid_namespace
		       ? id_in_namespace(BPF_CORE_READ(task, group_leader, thread_pid))
		       : task->tgid;
}

/* As in PERF_SAMPLE_CGROUP. */
static __noinline __u64 cgroup_of(const struct task_struct *task)
{
	if (!bpf_core_enum_value_exists(enum cgroup_subsys_id, perf_event_cgrp_id))
		return 0;

	const __u64 index = bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id);
	const struct css_set *set = BPF_CORE_READ(task, cgroups);
	const struct cgroup_subsys_state *state =
		(const void *)word_at((const char *)&set->subsys[0] + index * sizeof(void *));

	return BPF_CORE_READ(state, cgroup, kn, id);
}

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

static __always_inline __u64 saved_register(struct task_struct *task, __u32 index)
{
	const __u64 registers = bpf_task_pt_regs(task);

	return word_at((const char *)word_at(&registers) + index * sizeof(__u64));
}

static __always_inline int call_of(struct task_struct *task)
{
	if ((saved_register(task, settings.mode_at) & settings.mode_mask) != settings.native_mode)
		return UNKNOWN_CALL;

	const int call = (int)saved_register(task, settings.call_at);

	return call < 0 ? NO_CALL : call;
}

static __always_inline enum call_argument argument_of(int call)
{
	__u64 index = (__u32)call;

	barrier_var(index);
	return index < SYSTEM_CALLS ? settings.arguments[index] : ARGUMENT_OTHER;
}

static __always_inline const struct file *file_of(const struct task_struct *task, __u32 descriptor)
{
	const struct fdtable *table = BPF_CORE_READ(task, files, fdt);

	return descriptor < BPF_CORE_READ(table, max_fds)
		       ? (const void *)word_at(BPF_CORE_READ(table, fd) + descriptor)
		       : NULL;
}

/* NULL if the file is none. */
static __always_inline const struct sock *socket_of(const struct file *file)
{
	const struct socket *socket = BPF_CORE_READ(file, private_data);

	return (BPF_CORE_READ(file, f_inode, i_mode) & FILE_TYPE) == FILE_IS_SOCKET
		       ? BPF_CORE_READ(socket, sk)
		       : NULL;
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
		cause->arguments[i] = saved_register(task, settings.arguments_at[i]);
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

/* The verifier follows a global function once, however often it is called. */
__noinline int add_name(struct probed_path *path, __u64 name)
{
	if (!path)
		return 0;

	const __u32 size = path->size;

	if (size >= PROBED_PATH_SIZE) {
		path->is_cut = 1;
		return 0;
	}

	const long added =
		bpf_probe_read_kernel_str(path->names + size, PROBED_PATH_SIZE, (const void *)name);

	path->size += added > 0 ? added : 0;
	return 0;
}

struct path_walk {
	__u64 mount, entry;
};

/* Returns whether the root has been reached. */
__noinline int walk_up(struct probed_path *path, struct path_walk *walk)
{
	if (!walk)
		return 1;

	const struct mount *mount = (const void *)walk->mount;
	const struct dentry *entry = (const void *)walk->entry;

	if (entry == BPF_CORE_READ(mount, mnt.mnt_root)) {
		walk->entry = (__u64)BPF_CORE_READ(mount, mnt_mountpoint);
		walk->mount = (__u64)BPF_CORE_READ(mount, mnt_parent);
		return walk->mount == (__u64)mount;
	}
	walk->entry = (__u64)BPF_CORE_READ(entry, d_parent);
	if (walk->entry == (__u64)entry)
		return 1;
	return add_name(path, (__u64)BPF_CORE_READ(entry, d_name.name));
}

static __always_inline void read_path(struct probed_path *path, const struct path *source)
{
	struct path_walk walk = { (__u64)BPF_CORE_READ(source, mnt) -
					  __builtin_preserve_field_info(((struct mount *)0)->mnt,
									BPF_FIELD_BYTE_OFFSET),
				  (__u64)BPF_CORE_READ(source, dentry) };

	for (int step = 0; step < DEEPEST_PATH; step++) {
		if (!walk.entry || walk_up(path, &walk))
			return;
	}
	path->is_cut = 1;
}

static __noinline int describe_file(struct probed_wait *wait, const struct file *file)
{
	const struct sock *socket = socket_of(file);
	const struct path *path = &file->f_path;
	struct probed_socket *ends = &wait->socket;

	wait->inode = BPF_CORE_READ(file, f_inode, i_ino);
	if (socket) {
		const struct unix_sock *local = (const void *)socket;

		ends->family = BPF_CORE_READ(socket, __sk_common.skc_family);
		ends->own_port = BPF_CORE_READ(socket, __sk_common.skc_num);
		ends->peer_port = bpf_ntohs(BPF_CORE_READ(socket, __sk_common.skc_dport));
		if (ends->family == FAMILY_IPV6 &&
		    bpf_core_field_exists(socket->__sk_common.skc_v6_daddr))
			bpf_core_read(ends->peer_address, 16, &socket->__sk_common.skc_v6_daddr);
		else
			bpf_core_read(ends->peer_address, 4, &socket->__sk_common.skc_daddr);
		if (ends->family != FAMILY_UNIX || !bpf_core_type_exists(struct unix_sock))
			return 0;
		if (!(wait->cause.flags & CAUSE_ACCEPTED))
			local = (const void *)BPF_CORE_READ(local, peer);
		path = &local->path;
	}
	read_path(&wait->path, path);
	return 0;
}

/* NOLINTEND(performance-no-int-to-ptr) */
