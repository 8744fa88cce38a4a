/*
 * Notices that the kernel followed frame pointers through code that has none, which yields stacks
 * that look sound and are not. It keeps an evenly spread selection of the stacks, and asks the CFI
 * about those at the end. A zeroed check is empty.
 */
#pragma once

#include "util/resolve/frames.h"
#include "util/resolve/unwinder.h"

enum { FRAME_POINTER_PROBES = 512 };

struct frame_pointer_probe {
	frame_id leaf;
	bool has_caller;
};

struct frame_pointer_check {
	uint64_t stacks;
	unsigned int stride_bits; /* one stack in 2 to this power is kept */
	size_t count;
	struct frame_pointer_probe probes[FRAME_POINTER_PROBES];
};

/* Takes the user-space part of a callchain, of one frame or more. */
void frame_pointer_check__add(struct frame_pointer_check *check, const struct frames *frames,
			      const frame_id *stack, uint32_t depth);

void frame_pointer_check__warn(const struct frame_pointer_check *check, const struct frames *frames,
			       struct unwinder *unwinder, const struct log *log);
