/*
 * For waits.bpf.c: a clock for each cgroup with a quota, which runs while that is throttled. The
 * kernel's own sum adds up the CPUs, and grows only when a throttling is over.
 */
#pragma once

#include "util/capture/bpf/wait_causes.bpf.h"

/* NOLINTBEGIN(performance-no-int-to-ptr) */

enum { MOST_LIMITED_GROUPS = 4096, DEEPEST_GROUP = 10 };

struct throttle_clock {
	__u64 total;
	__u64 since; /* of the throttling that is not in that yet; or 0 */
	__u64 refill; /* when the period then ended */
	__u64 kernels_sum;
	__u64 periods; /* that the kernel had counted as throttled */
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MOST_LIMITED_GROUPS);
	__type(key, __u64);
	__type(value, struct throttle_clock);
} throttles SEC(".maps");

enum task_move { MOVE_OFF_CPU, MOVE_WAKES, MOVE_ONTO_CPU };

static __always_inline int has_quota(const struct task_struct *task)
{
	const struct task_group *group = NULL;

	if (!bpf_core_field_exists(group->cfs_bandwidth.hierarchical_quota))
		return 0;
	group = task->sched_task_group;
	return group->parent && group->cfs_bandwidth.hierarchical_quota != -1;
}

__noinline __u64 read_throttle_clock(__u64 address, __u64 now, int move)
{
	const struct cfs_bandwidth *limit = (const void *)address;
	const struct list_head *queues = &limit->throttled_cfs_rq;
	const int is_throttled = BPF_CORE_READ(queues, next) != queues;
	const __u32 periods = BPF_CORE_READ(limit, nr_throttled);
	const __u64 kernels_sum = BPF_CORE_READ(limit, throttled_time);
	struct throttle_clock *clock = bpf_map_lookup_elem(&throttles, &address);

	if (!clock) {
		bpf_map_update_elem(&throttles, &address, &(struct throttle_clock){}, BPF_NOEXIST);
		clock = bpf_map_lookup_elem(&throttles, &address);
	}
	if (!clock)
		return 0;

	__u64 since = clock->since;
	const __u32 passed = periods - (__u32)clock->periods;

	if (since && (passed || !is_throttled)) {
		__u64 end = kernels_sum != clock->kernels_sum ? now : since;

		if (passed)
			end = clock->refill + (passed - 1) * BPF_CORE_READ(limit, period);
		end = end < now ? end : now;
		clock->total += end > since ? end - since : 0;
		clock->since = since = 0;
	}
	/* One that wakes to an empty pool may be throttled before it has had a CPU. */
	if (!since && move != MOVE_ONTO_CPU &&
	    (is_throttled || (move == MOVE_WAKES && !BPF_CORE_READ(limit, runtime)))) {
		clock->refill = BPF_CORE_READ(limit, period_timer._softexpires);
		clock->kernels_sum = kernels_sum;
		clock->periods = periods;
		clock->since = since = now;
	}
	return clock->total + (since && since < now ? now - since : 0);
}

struct quota_walk {
	__u64 group, now;
	__u64 clocks[QUOTA_LEVELS], groups[QUOTA_LEVELS];
	__u32 count;
	int move;
};

__noinline int step_to_parent(struct quota_walk *walk)
{
	if (!walk)
		return 0;

	const struct task_group *group = (const void *)walk->group;
	__u64 index = walk->count;

	walk->group = (__u64)BPF_CORE_READ(group, parent);
	barrier_var(index);
	if (!walk->group || index >= QUOTA_LEVELS)
		return 0;
	if (BPF_CORE_READ(group, cfs_bandwidth.quota) == ~0ULL)
		return 1;
	walk->clocks[index] =
		read_throttle_clock((__u64)&group->cfs_bandwidth, walk->now, walk->move);
	walk->groups[index] = (__u64)group;
	walk->count++;
	return 1;
}

/* Reads the clocks of the nearest cgroups that limit a task. */
static __always_inline void walk_quotas(struct quota_walk *walk, const struct task_struct *task)
{
	walk->group = (__u64)BPF_CORE_READ(task, sched_task_group);
	for (int step = 0; step < DEEPEST_GROUP && step_to_parent(walk); step++)
		continue;
}

static __always_inline void describe_quota(struct probed_wait *wait, __u64 address)
{
	const struct task_group *group = (const void *)address;

	wait->quota = BPF_CORE_READ(group, cfs_bandwidth.quota);
	wait->period = BPF_CORE_READ(group, cfs_bandwidth.period);
	wait->file.path.size = wait->file.path.is_cut = 0;
	for (int step = 0; step < DEEPEST_GROUP; step++) {
		const struct task_group *parent = BPF_CORE_READ(group, parent);

		if (!parent)
			return;
		add_name(&wait->file.path, (__u64)BPF_CORE_READ(group, css.cgroup, kn, name));
		group = parent;
	}
	wait->file.path.is_cut = 1;
}

/* NOLINTEND(performance-no-int-to-ptr) */
