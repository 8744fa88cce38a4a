/* The set of users that a program is about, which bpf_object__load_for_users() fills in. */
#pragma once

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u8));
} users SEC(".maps");

/* By its real uid. */
static __always_inline int current_thread_is_theirs(void)
{
	const __u32 uid = (__u32)bpf_get_current_uid_gid();

	return bpf_map_lookup_elem(&users, &uid) != 0;
}
