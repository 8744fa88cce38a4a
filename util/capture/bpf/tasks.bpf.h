/* Who a task is. The program has 'settings', with a 'pid_namespace'. */
#pragma once

#include "util/capture/bpf/kernel_types.bpf.h"
#include "util/capture/bpf/probed.h"

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

/* NOLINTBEGIN(performance-no-int-to-ptr) */

enum { DEEPEST_NAMESPACE = 8 };

#define MAP(kind, entries, key_type, value_type)                                                   \
	struct {                                                                                   \
		__uint(type, kind);                                                                \
		__uint(max_entries, entries);                                                      \
		__type(key, key_type);                                                             \
		__type(value, value_type);                                                         \
	}

/* One whose entries take memory only while they exist. */
#define SPARSE_MAP(kind, entries, key_type, value_type)                                            \
	struct {                                                                                   \
		__uint(type, kind);                                                                \
		__uint(map_flags, BPF_F_NO_PREALLOC);                                              \
		__uint(max_entries, entries);                                                      \
		__type(key, key_type);                                                             \
		__type(value, value_type);                                                         \
	}

#define MAP_OF_EVENTS                                                                              \
	struct {                                                                                   \
		__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);                                       \
		__uint(key_size, sizeof(__u32));                                                   \
		__uint(value_size, sizeof(__u32));                                                 \
	}

/* The threads that an iterator is to adopt, and the events of probe_output.h. */
SPARSE_MAP(BPF_MAP_TYPE_HASH, 1 << 16, __u32, __u8) wanted SEC(".maps");
MAP_OF_EVENTS rings SEC(".maps");

static __always_inline void *only_entry(void *map)
{
	return bpf_map_lookup_elem(map, &(__u32){ 0 });
}

static __always_inline __u64 mix(__u64 hash, __u64 word)
{
	return ((hash << 23 | hash >> 41) ^ word) * 0x9e3779b97f4a7c15ULL;
}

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

/* That of the controller perf_event, or NULL. */
static __always_inline const struct cgroup_subsys_state *
cgroup_state_of(const struct task_struct *task)
{
	if (!bpf_core_enum_value_exists(enum cgroup_subsys_id, perf_event_cgrp_id))
		return NULL;

	const __u64 index = bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id);
	const struct css_set *set = BPF_CORE_READ(task, cgroups);

	return (const void *)word_at((const char *)&set->subsys[0] + index * sizeof(void *));
}

/* As in PERF_SAMPLE_CGROUP. */
static __noinline __u64 cgroup_of(const struct task_struct *task)
{
	const struct cgroup_subsys_state *state = cgroup_state_of(task);

	return BPF_CORE_READ(state, cgroup, kn, id);
}

static __always_inline __u64 saved_register(struct task_struct *task, __u32 index)
{
	const __u64 registers = bpf_task_pt_regs(task);

	return word_at((const char *)word_at(&registers) + index * sizeof(__u64));
}

static __noinline int fill_header(struct probed_header *header, __u32 tag,
				  const struct task_struct *task, __u64 time)
{
	*header = (struct probed_header){ tag,
					  bpf_get_smp_processor_id(),
					  pid_of(task),
					  tid_of(task),
					  time,
					  cgroup_of(task),
					  inner_tid_of(task) };
	return 0;
}

static __always_inline int send(void *context, void *record, __u64 size)
{
	return !bpf_perf_event_output(context, &rings, BPF_F_CURRENT_CPU, record, size);
}

/* NOLINTEND(performance-no-int-to-ptr) */
