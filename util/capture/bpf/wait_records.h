/* What waits.bpf.c shares with the recorder. It reports facts; the recorder makes sense of them. */
#pragma once

#include "util/capture/bpf/probed.h"

enum {
	PROBED_PLACES = 8,
	WAKER_STACK_STEP = 512,
	WAKER_STACK_SIZE = 6 * WAKER_STACK_STEP,
	QUOTA_LEVELS = 3,
};

/* What the first argument of a system call is. */
enum call_argument { ARGUMENT_OTHER, ARGUMENT_DESCRIPTOR, ARGUMENT_FUTEX, ARGUMENT_POLL_LIST };

struct wait_settings {
	__u64 filters_users;
	__u64 stacks_in_a_row; /* that the rings can take */
	__u32 pid_namespace; /* its inode, or 0 for the first */
	__u8 follows_tasks; /* the events are on tasks: one that was observed stays so */
	__u8 inherits;
	__u8 throttles_only; /* of any task; no event runs the program */
	struct saved_layout layout;
	__u8 arguments[SYSTEM_CALLS]; /* enum call_argument */
};

enum { NO_CALL = -1, UNKNOWN_CALL = -2 };

enum cause_flag {
	CAUSE_PREEMPTED = 1,
	CAUSE_IO = 2,
	CAUSE_MEMORY = 4,
	CAUSE_STOPPED = 8,
	CAUSE_KERNEL_THREAD = 16,
	CAUSE_HAS_FILE = 32,
	CAUSE_ACCEPTED = 64, /* that is a socket which a server was given */
	CAUSE_INTERNET = 128,
};

struct wait_cause {
	__s32 call;
	__u16 flags;
	__u16 file_mode;
	__u64 arguments[3];
	__u32 futex_word, mutex_owner; /* the latter lies where glibc has it */
};

struct probed_times {
	__u64 running, blocked, throttled, runnable;
};

struct probed_task {
	__s32 pid, tid;
	__u32 uid;
	__u32 is_known;
	__u64 cgroup_id;
	char comm[16];
};

struct probed_wait {
	struct probed_header header;
	struct probed_times times;
	struct wait_cause cause;
	__u8 place;
	__u8 has_sample;
	__u8 woken_by_interrupt;
	__u8 kind, state; /* for the recorder's own use; 0 from the program */
	__u8 unused[3];
	__u64 lag; /* from its end to the header's time */
	struct probed_task waker, holder;
	__u64 quota, period; /* if these are set, the path is the cgroup's; or else the file's */
	struct probed_file file;
};

struct probed_place {
	__u64 key;
	struct wait_cause cause;
	struct probed_times times; /* of the waits that have had no record yet */
	__u64 longest, end;
	__u32 count;
	__u32 has_sample;
};

struct probed_sums {
	struct probed_header header;
	struct probed_place places[PROBED_PLACES];
};

/* All that the program keeps for a thread. It is sent when the thread, or a file, ends. */
struct probed_thread {
	struct probed_sums sums;
	__u64 summing_since; /* or 0 */
	__u64 run_start;
	__u64 left, woken; /* 0 while it runs, and until it is woken */
	__u64 runtime; /* by the scheduler's count, when it left */
	__u64 throttle_clocks[QUOTA_LEVELS]; /* when it became ready */
	__u32 next_place;
	__u32 is_observed;
	struct probed_wait wait;
};

struct probed_waker {
	struct probed_header header;
	__s32 woken_tid;
	__u32 stack_size;
	__u64 registers[SAVED_REGISTERS]; /* the start of the architecture's struct pt_regs */
	__u8 stack[WAKER_STACK_SIZE]; /* from the step that the stack pointer lies in */
};

/* Of a thread that was found blocked. */
struct saved_thread {
	__u32 tid;
	__s32 stack_size; /* in bytes, or an error */
	__u64 kernel_stack[64];
	__u64 registers[SAVED_REGISTERS];
};

/* In the map 'control'. */
struct wait_control {
	__u64 enabled_at;
	__u64 opens_waits; /* for the threads that are adopted */
};
