/* What a walk of Python's frames is given and what it makes. BPF programs include this too. */
#pragma once

#include <linux/types.h>

enum {
	PYTHON_MOST_FRAMES = 512,
	PYTHON_MOST_THREADS = 2048,
	PYTHON_NAME_SIZE = 256,
	PYTHON_PATH_SIZE = 512,
	PYTHON_LINES_SIZE = 16384,
	PYTHON_OBJECT_SIZE = 256, /* all offsets into threads, frames and code are less */
	/* A code object that is in use is told again when these bits of the time have run over. */
	PYTHON_RETELLING_BITS = 33,
};

/* Offsets into CPython's structures. */
struct python_layout {
	__u16 minor; /* of the version */
	__u16 first_interpreter; /* in _PyRuntimeState */
	__u16 next_interpreter, first_thread; /* in PyInterpreterState */
	__u16 next_thread, thread_id, thread_frame; /* in PyThreadState */
	__u16 cframe_frame; /* in 3.11 and 3.12, where the last leads to a _PyCFrame */
	__u16 frame_caller, frame_code, frame_instruction;
	__u16 frame_kind; /* is_entry in 3.11, and later the owner */
	__u16 code_path, code_name, code_lines, code_first_line;
	__u16 code_bytecode; /* where it starts; before 3.11, the pointer to its bytes object */
	__u16 ascii_size; /* of PyASCIIObject */
};

struct python_process {
	__u64 runtime; /* the address of _PyRuntime */
	struct python_layout layout;
};

/* What fork() keeps and exec changes, as /proc/PID/stat gives it. */
struct python_process_key {
	__u64 code_end, stack_start;
};

/*
 * Both records start with a tag. In a ring, that lies where the upper half of a sample's first word
 * would, and no address or id has such a half.
 */
enum python_tag { PYTHON_STACK = 0x4b415453, PYTHON_CODE = 0x45444f43 };

struct python_frame {
	__u64 code; /* a hash of all that its python_code tells */
	__s32 instruction; /* in bytes */
	__u32 is_entry; /* the first that one call of the evaluator ran */
};

struct python_stack {
	__u32 tag;
	__u16 depth;
	__u8 is_broken; /* some frame could not be read */
	__u8 is_cut;
	struct python_frame frames[PYTHON_MOST_FRAMES]; /* leaf first */
};

struct python_text {
	__u16 size; /* in bytes */
	__u16 width; /* of a character */
};

struct python_code {
	__u32 tag;
	__u32 first_line;
	__u64 key;
	struct python_text name_text, path_text;
	__u32 minor;
	__u32 lines_size;
	__u64 name[PYTHON_NAME_SIZE / 8 + 1], path[PYTHON_PATH_SIZE / 8 + 1];
	__u64 lines[PYTHON_LINES_SIZE / 8];
};

/* Where a frame and its code lie in the process. */
struct python_place {
	__u64 frame, code, bytecode;
};

struct python_walk {
	struct python_process process;
	__u64 seed; /* of the hashes, so that nobody can make one collide with another user's */
	__u64 interpreter, thread, frame; /* the next to be read, or 0 */
	__u64 thread_id, thread_frame; /* of the thread that was read last */
	struct python_place place; /* of the frame that was read last, which 'code' describes */
	__u64 path, path_hash, lines;
	__u64 object[PYTHON_OBJECT_SIZE / 8];
	struct python_stack stack;
	struct python_code code;
};
