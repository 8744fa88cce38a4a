/* The parts of the kernel's types that our programs read. libbpf finds them in the running one. */
#pragma once

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct list_head {
	struct list_head *next;
};

struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct kernfs_node {
	const char *name;
	__u64 id;
};

struct cgroup {
	struct kernfs_node *kn;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
};

struct hrtimer {
	__s64 _softexpires; /* NOLINT(bugprone-reserved-identifier) */
};

struct cfs_bandwidth {
	__s64 period, hierarchical_quota;
	__u64 quota, runtime, throttled_time;
	struct hrtimer period_timer;
	struct list_head throttled_cfs_rq;
	int nr_throttled;
};

struct task_group {
	struct cgroup_subsys_state css;
	struct task_group *parent;
	struct cfs_bandwidth cfs_bandwidth;
};

struct qstr {
	const unsigned char *name;
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
};

struct vfsmount {
	struct dentry *mnt_root;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct inode {
	unsigned short i_mode;
	unsigned long i_ino;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
	void *private_data;
};

struct fdtable {
	unsigned int max_fds;
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct in6_addr {
	__u8 unused[16];
};

struct sock_common {
	__u32 skc_daddr;
	__u16 skc_dport, skc_num;
	unsigned short skc_family;
	struct in6_addr skc_v6_daddr;
};

struct sock {
	struct sock_common __sk_common; /* NOLINT(bugprone-reserved-identifier) */
	__u32 sk_max_ack_backlog;
};

struct socket {
	struct sock *sk;
};

struct unix_sock {
	struct path path;
	struct sock *peer;
};

struct mm_struct {
	unsigned long arg_start, arg_end;
};

struct linux_binprm {
	const char *filename;
};

struct thread_info {
	unsigned long flags;
	__u32 status; /* only on x86 */
};

struct sched_entity {
	__u64 sum_exec_runtime;
};

struct task_struct {
	struct sched_entity se;
	struct thread_info thread_info;
	struct mm_struct *mm;
	struct bpf_local_storage *bpf_storage;
	unsigned int __state; /* NOLINT(bugprone-reserved-identifier) */
	unsigned int flags;
	void *stack;
	int pid, tgid, on_cpu;
	unsigned int in_iowait : 1, in_memstall : 1, frozen : 1;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct task_group *sched_task_group;
	struct files_struct *files;
	struct css_set *cgroups;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

#pragma clang attribute pop

enum cgroup_subsys_id { perf_event_cgrp_id };

enum {
	TASK_STOPPED_OR_TRACED = 0x4 | 0x8,
	PF_EXITING = 0x4,
	PF_IO_WORKER = 0x10,
	PF_MEMALLOC = 0x800,
	PF_KTHREAD = 0x200000,
};

/* The verifier knows the context by this name, and wants it complete. None of it is read. */
struct bpf_perf_event_data {
	__u64 unused;
};
