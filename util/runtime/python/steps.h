/*
 * The steps of a walk over Python's threads and frames, for BPF and for reading from outside alike.
 * Each is short and has bounds that BPF's verifier can see. The file that includes this defines
 * python_walk__read().
 */
#pragma once

#include "util/runtime/python/records.h"

#define PYTHON_STEP static inline __attribute__((always_inline, unused))

/* These are the same in all versions. */
enum {
	PYTHON_LENGTH_AT = 16,
	PYTHON_TEXT_STATE_AT = 32,
	PYTHON_TEXT_HEAD_SIZE = 40,
	PYTHON_TEXT_IS_COMPACT = 1 << 5,
	PYTHON_TEXT_IS_ASCII = 1 << 6,
	PYTHON_BYTES_AT = 32,
	PYTHON_OWNED_BY_C = 3, /* and above: the frame only marks a call of the evaluator */
	PYTHON_HASHED_LINES_SIZE = 64,
};

/* False if the bytes cannot be read. */
PYTHON_STEP int python_walk__read(struct python_walk *walk, void *buffer, __u64 size,
				  __u64 address);

PYTHON_STEP __u64 python_walk__word(struct python_walk *walk, __u64 address)
{
	__u64 word = 0;

	return python_walk__read(walk, &word, sizeof(word), address) ? word : 0;
}

/* The compiler must not lose a bound by using a copy of the value that was checked. */
PYTHON_STEP __u64 python__at_most(__u64 value, __u64 most)
{
	__asm__ volatile("" : "+r"(value));
	if (value > most)
		value = most;
	__asm__ volatile("" : "+r"(value));
	return value;
}

/* Reads an object as far as its last field of interest. */
PYTHON_STEP int python_walk__load(struct python_walk *walk, __u64 address, __u64 last_field)
{
	return python_walk__read(walk, walk->object,
				 python__at_most(last_field + 8, PYTHON_OBJECT_SIZE), address);
}

/* A narrower field is in the low bits. */
PYTHON_STEP __u64 python_walk__field(const struct python_walk *walk, __u64 offset)
{
	return walk->object[offset / 8 % (PYTHON_OBJECT_SIZE / 8)] >> offset % 8 * 8;
}

PYTHON_STEP void python_walk__begin_threads(struct python_walk *walk)
{
	walk->thread = 0;
	walk->interpreter = python_walk__word(walk, walk->process.runtime +
							    walk->process.layout.first_interpreter);
}

/* Sets 'thread_id', 'thread_frame' and the next 'thread'. */
PYTHON_STEP void python_walk__read_thread(struct python_walk *walk, __u64 thread)
{
	const struct python_layout *layout = &walk->process.layout;

	walk->thread = walk->thread_id = walk->thread_frame = 0;
	if (!thread || !python_walk__load(walk, thread, layout->thread_id))
		return;
	walk->thread = python_walk__field(walk, layout->next_thread);
	walk->thread_id = python_walk__field(walk, layout->thread_id);
	walk->thread_frame = python_walk__field(walk, layout->thread_frame);
}

/* Reads the next thread of any interpreter, and returns its address. 0 at the end. */
PYTHON_STEP __u64 python_walk__next_thread(struct python_walk *walk)
{
	const struct python_layout *layout = &walk->process.layout;
	__u64 thread = walk->thread;

	if (!thread && walk->interpreter) {
		thread = python_walk__word(walk, walk->interpreter + layout->first_thread);
		walk->interpreter =
			python_walk__word(walk, walk->interpreter + layout->next_interpreter);
	}
	python_walk__read_thread(walk, thread);
	return thread;
}

/* Turns to the frames of the thread that was read last. False if it has none. */
PYTHON_STEP int python_walk__begin_frames(struct python_walk *walk)
{
	const struct python_layout *layout = &walk->process.layout;

	walk->frame = walk->thread_frame;
	if (walk->frame && (layout->minor == 11 || layout->minor == 12))
		walk->frame = python_walk__word(walk, walk->frame + layout->cframe_frame);
	walk->place.code = walk->path = 0;
	walk->stack.tag = PYTHON_STACK;
	walk->stack.depth = walk->stack.is_broken = walk->stack.is_cut = 0;
	return walk->frame != 0;
}

PYTHON_STEP __u64 python__mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 29;
}

/* Reads up to 'most' bytes, and returns their hash, or 0. The buffer has room for a word more. */
PYTHON_STEP __u64 python_walk__read_and_hash(struct python_walk *walk, __u64 *buffer, __u64 most,
					     __u64 size, __u64 address)
{
	__u64 hash = python__mix(walk->seed, size);

	size = python__at_most(size, most);
	buffer[size / 8] = 0;
	if (!python_walk__read(walk, buffer, size, address))
		return 0;
	for (__u64 i = 0; i <= most / 8 && i <= size / 8; i++)
		hash = python__mix(hash, buffer[i]);
	return hash | 1;
}

/* Of a long text, the end is kept. Returns its hash, or 0. */
PYTHON_STEP __u64 python_walk__read_text(struct python_walk *walk, __u64 address,
					 struct python_text *text, __u64 *buffer, __u64 most)
{
	const struct python_layout *layout = &walk->process.layout;
	__u64 head[PYTHON_TEXT_HEAD_SIZE / 8] = {};

	if (!python_walk__read(walk, head, sizeof(head), address))
		return 0;

	const __u64 state = head[PYTHON_TEXT_STATE_AT / 8], width = state >> 2 & 7;
	const __u64 size = head[PYTHON_LENGTH_AT / 8] * width, kept = size < most ? size : most;

	if (!(state & PYTHON_TEXT_IS_COMPACT) || !width || width & (width - 1) || size >> 20)
		return 0;
	address += layout->ascii_size;
	if (!(state & PYTHON_TEXT_IS_ASCII))
		address += layout->minor < 12 ? 24 : 16;
	*text = (struct python_text){ kept, width };
	return python_walk__read_and_hash(walk, buffer, most, kept, address + size - kept);
}

/* Fills in 'code', but for most of its lines, and the addresses of that in 'place'. */
PYTHON_STEP int python_walk__read_code(struct python_walk *walk, __u64 address)
{
	const struct python_layout *layout = &walk->process.layout;
	struct python_code *code = &walk->code;

	walk->place.code = 0;
	if (!python_walk__load(walk, address, layout->code_lines))
		return 0;

	const __u64 path = python_walk__field(walk, layout->code_path);

	if (path != walk->path)
		walk->path_hash = python_walk__read_text(walk, path, &code->path_text, code->path,
							 PYTHON_PATH_SIZE);
	walk->path = path;
	walk->lines = python_walk__field(walk, layout->code_lines);

	const __u64 name_hash =
		python_walk__read_text(walk, python_walk__field(walk, layout->code_name),
				       &code->name_text, code->name, PYTHON_NAME_SIZE);
	const __u64 lines_size = python_walk__word(walk, walk->lines + PYTHON_LENGTH_AT);
	const __u64 lines_hash =
		python_walk__read_and_hash(walk, code->lines, PYTHON_HASHED_LINES_SIZE, lines_size,
					   walk->lines + PYTHON_BYTES_AT);

	if (!path || !walk->path_hash || !name_hash || !lines_hash)
		return 0;
	code->tag = PYTHON_CODE;
	code->minor = layout->minor;
	code->first_line = python_walk__field(walk, layout->code_first_line);
	code->lines_size = lines_size < PYTHON_LINES_SIZE ? lines_size : PYTHON_LINES_SIZE;
	code->key =
		python__mix(python__mix(python__mix(name_hash, 0), walk->path_hash), lines_hash) +
		python__mix(code->minor, (__u64)code->first_line << 8);
	walk->place.code = address;
	walk->place.bytecode =
		layout->minor < 11
			? python_walk__field(walk, layout->code_bytecode) + PYTHON_BYTES_AT
			: address + layout->code_bytecode;
	return 1;
}

/* Reads the rest of the lines. Returns the size of the record that 'code' then is, or 0. */
PYTHON_STEP __u64 python_walk__complete_code(struct python_walk *walk)
{
	const __u64 size = python__at_most(walk->code.lines_size, PYTHON_LINES_SIZE);

	return python_walk__read(walk, walk->code.lines, size, walk->lines + PYTHON_BYTES_AT)
		       ? __builtin_offsetof(struct python_code, lines) + size
		       : 0;
}

/*
 * Reads the next frame, and returns whether it was added to the stack. There are no more once
 * 'frame' is 0.
 */
PYTHON_STEP int python_walk__next_frame(struct python_walk *walk)
{
	const struct python_layout *layout = &walk->process.layout;
	struct python_stack *stack = &walk->stack;
	const __u64 depth = python__at_most(stack->depth, PYTHON_MOST_FRAMES - 1);

	walk->place.frame = walk->frame;
	walk->frame = 0;
	stack->is_cut = stack->depth == PYTHON_MOST_FRAMES;
	stack->is_broken = !python_walk__load(walk, walk->place.frame,
					      layout->minor < 11 ? layout->frame_instruction
								 : layout->frame_kind & ~7);
	if (stack->is_cut || stack->is_broken)
		return 0;

	const __u64 caller = python_walk__field(walk, layout->frame_caller);
	const __u64 code = python_walk__field(walk, layout->frame_code) & ~7ULL; /* tags in 3.14 */
	const __u64 instruction = python_walk__field(walk, layout->frame_instruction);
	const __u8 kind = python_walk__field(walk, layout->frame_kind);

	if (layout->minor >= 12 && kind >= PYTHON_OWNED_BY_C) {
		stack->frames[(stack->depth - 1U) % PYTHON_MOST_FRAMES].is_entry = 1;
		walk->frame = caller;
		return 0;
	}
	stack->is_broken =
		(!code || code != walk->place.code) && !python_walk__read_code(walk, code);
	if (stack->is_broken)
		return 0;
	stack->frames[depth] =
		(struct python_frame){ walk->code.key,
				       layout->minor < 11 ? instruction << (layout->minor == 10)
							  : instruction - walk->place.bytecode,
				       layout->minor < 11 || (layout->minor == 11 && kind) };
	stack->depth++;
	walk->frame = caller;
	return 1;
}
