/*
 * What a recording says of a system call or of a traced function: the raw data of each sample of
 * the event "calls". The BPF program includes this too.
 */
#pragma once

#include <linux/types.h>

#define CALLS_EVENT_NAME "calls"

enum call_flag {
	CALL_IS_NARROW = 1, /* its number is that of a 32-bit process */
	CALL_IS_FUNCTION = 2,
	CALL_KIND = CALL_IS_NARROW | CALL_IS_FUNCTION,
	CALL_HAS_NO_START = 4, /* it began before the trace did */
	CALL_HAS_NO_END = 8, /* it does not return */
};

enum { CALL_ARGUMENTS = 6, CALL_FILES = 2, CALL_TEXTS = 3, LONGEST_CALL_TEXT = 4096 };

struct traced_call {
	__u64 start, duration;
	__s64 result;
	__u64 arguments[CALL_ARGUMENTS];
	__u64 owner; /* stands for the thread, while its program, user and cgroup stay the same */
	__u32 files[CALL_FILES]; /* of its first descriptors, as in PRIVATE_FILE_NAME; or 0 */
	__s32 number;
	__u16 flags;
	__u16 text_count;
};

/* So many of these follow it, each with its bytes: a string, an address, or words that end with
 * NULs. */
struct traced_text {
	__u8 argument;
	__u8 is_cut;
	__u16 size;
};

/* PRIVATE_CALL_TYPE is this, a name, and a type and a name for each parameter, each with a NUL. */
struct private_call_type {
	__s32 number;
	__u32 flags;
};

/* Ids that agree in their low bits replace each other. */
enum { FILE_NAME_SLOTS = 1 << 14 };

/* What the recorder reads for an argument. */
enum argument_role {
	ROLE_NONE,
	ROLE_DESCRIPTOR,
	ROLE_STRING,
	ROLE_WORDS,
	ROLE_ADDRESS, /* the next argument is its size, ... */
	ROLE_RETURNED_ADDRESS, /* ... or points at that */
};

enum call_trait {
	CALL_IS_WANTED = 1,
	CALL_NEVER_RETURNS = 2,
	CALL_FORKS = 4, /* so it also returns in a thread that has not entered it */
	CALL_RUNS_PROGRAM = 8,
};
