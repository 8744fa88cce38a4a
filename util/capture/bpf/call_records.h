/* What calls.bpf.c shares with call_probe.c. */
#pragma once

#include "util/capture/bpf/probed.h"
#include "util/data/call.h"

enum { MOST_TRACED_CGROUPS = 16, MOST_TRACED_FUNCTIONS = 256 };

struct call_description {
	__u8 traits;
	__u8 roles[CALL_ARGUMENTS]; /* enum argument_role; all zero if nothing is to be read */
	__u8 unused;
};

struct call_settings {
	__u64 least_duration; /* of a call that is sampled */
	__u64 cgroups[MOST_TRACED_CGROUPS];
	__u32 pid_namespace;
	__u8 cgroup_count;
	__u8 follows_tasks, inherits, awaits_exec, filters_users;
	__u8 samples, only_failures;
	__u8 sums, keeps_buckets, tells_cgroups; /* of the calls that are not sampled */
	struct saved_layout layout;
	/* The native calls, the narrow ones, and one for any other number. */
	struct call_description calls[2 * SYSTEM_CALLS + 1];
};

/* In a function probe's cookie, above the function's number. */
enum probe_place {
	BEFORE_BODY,
	BEFORE_RETURN,
	AFTER_RETURN,
	BEFORE_KERNEL_BODY,
	AFTER_KERNEL_RETURN
};

struct call_control {
	__u64 is_on;
	__u64 generation; /* of the sums that are added to */
	__u64 open_functions; /* that were entered, and have not returned */
};

struct sum_key {
	__u64 owner;
	__s32 number;
	__u16 error;
	__u16 bucket : 12, flags : 3, generation : 1;
};

struct sum_value {
	__u64 count, total, least, most, squares;
};

struct probed_name {
	struct probed_header header;
	__u64 id;
	struct probed_file file;
};
