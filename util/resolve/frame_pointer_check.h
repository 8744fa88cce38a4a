/*
 * Notices that the kernel followed frame pointers through code that has none, which yields stacks
 * that look sound and are not. It keeps the stacks whose numbers hash lowest, so that the
 * choice is the same however they are shared out, and asks the CFI about those at the end.
 * A zeroed check is empty.
 */
#pragma once

#include "util/resolve/frames.h"
#include "util/resolve/unwinder.h"

enum { FRAME_POINTER_PROBES = 512 };

struct frame_pointer_probe {
	struct dso *dso; /* of the leaf, or NULL */
	uint64_t offset;
	uint64_t hash;
	bool has_caller;
};

struct frame_pointer_check {
	unsigned int zero_bits; /* a hash that is kept starts with this many */
	size_t count;
	struct frame_pointer_probe probes[FRAME_POINTER_PROBES];
};

bool frame_pointer_check__wants(const struct frame_pointer_check *check, uint64_t number);
/* Takes the first two frames in user space; the second may be ID_NONE. */
void frame_pointer_check__add(struct frame_pointer_check *check, uint64_t number,
			      const struct frames *frames, frame_id leaf, frame_id caller);
void frame_pointer_check__merge(struct frame_pointer_check *check,
				const struct frame_pointer_check *other);

bool frame_pointer_check__warn(const struct frame_pointer_check *check, struct unwinder *unwinder,
			       const struct log *log);
