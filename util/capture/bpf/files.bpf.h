/* What a descriptor stands for. */
#pragma once

#include "util/capture/bpf/tasks.bpf.h"

#include <bpf/bpf_endian.h>

/* NOLINTBEGIN(performance-no-int-to-ptr) */

enum { DEEPEST_PATH = 24 };
enum { FILE_TYPE = 0170000, FILE_IS_SOCKET = 0140000 };
enum { FAMILY_UNIX = 1, FAMILY_IPV4 = 2, FAMILY_IPV6 = 10 };

/* The verifier must know the task's type, as it does that of the current one. */
static __always_inline const struct file *file_of(const struct task_struct *task, __u32 descriptor)
{
	const struct fdtable *table = task->files->fdt;

	return descriptor < table->max_fds ? (const void *)word_at(table->fd + descriptor) : NULL;
}

/* NULL if the file is none. */
static __always_inline const struct sock *socket_of(const struct file *file)
{
	const struct socket *socket = BPF_CORE_READ(file, private_data);

	return (BPF_CORE_READ(file, f_inode, i_mode) & FILE_TYPE) == FILE_IS_SOCKET
		       ? BPF_CORE_READ(socket, sk)
		       : NULL;
}

static __always_inline void forget_file(struct probed_file *file)
{
	__builtin_memset(file, 0, __builtin_offsetof(struct probed_file, path.names));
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
	add_name(path, (__u64)BPF_CORE_READ(entry, d_name.name));
	if (path && walk->entry == (__u64)entry)
		path->is_rootless = 1;
	return walk->entry == (__u64)entry;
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

static __noinline int describe_file(struct probed_file *found, const struct file *file)
{
	const struct sock *socket = socket_of(file);
	const struct path *path = &file->f_path;
	struct probed_socket *ends = &found->socket;

	found->mode = BPF_CORE_READ(file, f_inode, i_mode);
	found->inode = BPF_CORE_READ(file, f_inode, i_ino);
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
		if (!BPF_CORE_READ(local, path.dentry))
			local = (const void *)BPF_CORE_READ(local, peer);
		path = &local->path;
	}
	read_path(&found->path, path);
	return 0;
}

/* NOLINTEND(performance-no-int-to-ptr) */
