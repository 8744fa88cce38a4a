/* What the BPF programs share with the code that loads them. */
#pragma once

#include <linux/types.h>

enum { MOST_COUNTED_EVENTS = 64 };

/* The constants of user_counter.bpf.c. */
struct user_counter_settings {
	__u32 event_count;
	__u16 by_thread, by_user;
	__u64 uid_calls[3]; /* the numbers of the system calls that set a real uid */
};

/* In its map 'totals'. */
struct total_key {
	__u32 owner; /* a tid, or else a CPU */
	__u32 event;
	__u32 uid; /* or 0, if users are not told apart */
};

struct total {
	__u64 value, enabled, running;
	char comm[16];
};

/* Processes that fork() made count as one with their parent. */
enum { MOST_PYTHON_PROGRAMS = 8192 };

/* The constants of python.bpf.c. */
struct python_settings {
	__u64 seed;
	__u64 filters_users;
};
