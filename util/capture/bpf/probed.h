/* What the programs that follow waits and calls have in common with the recorder. */
#pragma once

#include <linux/types.h>

/* See enum python_tag. */
enum probed_tag {
	PROBED_WAIT = 0x54494157, /* struct probed_wait */
	PROBED_SUMS = 0x534d5553, /* struct probed_sums */
	PROBED_THREAD = 0x44524854, /* struct probed_thread */
	PROBED_WAKER = 0x454b4157, /* struct probed_waker */
	PROBED_NAME = 0x454d414e, /* struct probed_name */
};

enum { PROBED_PATH_SIZE = 256, SAVED_REGISTERS = 36, SYSTEM_CALLS = 512 };

/* Indexes of words in struct pt_regs. */
struct saved_layout {
	__u8 call_at, ip_at, sp_at, result_at, registers;
	__u8 link_at; /* 0 where a call pushes its return address */
	__u8 arguments_at[6], narrow_arguments_at[6]; /* of a system call; of a 32-bit one */
	__u8 mode_at, mode_mask, native_mode; /* tells a 32-bit process */
};

/* Names from the leaf up, each with a NUL. The last step of its walk may overrun the size. */
struct probed_path {
	__u32 size;
	__u16 is_cut;
	__u16 is_rootless; /* it lies in no directory, as "[eventfd]" */
	char names[2 * PROBED_PATH_SIZE];
};

struct probed_socket {
	__u16 family, own_port, peer_port, unused;
	__u8 peer_address[16];
};

struct probed_file {
	struct probed_socket socket;
	__u64 inode, mode;
	struct probed_path path;
};

/* Each record begins with this. */
struct probed_header {
	__u32 tag;
	__u32 cpu;
	__s32 pid, tid;
	__u64 time;
	__u64 cgroup_id;
	__s64 inner_tid; /* in its own pid namespace, or 0 */
};
