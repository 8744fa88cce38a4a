/*
 * Which frames of a stack are shown. A recording has both the functions that a runtime ran and the
 * runtime's own frames that ran them.
 */
#pragma once

#include "util/resolve/frames.h"
#include "util/resolve/stack_stats.h"

enum frame_view {
	FRAMES_MIXED, /* a function stands in for the interpreter's frames */
	FRAMES_MANAGED,
	FRAMES_NATIVE,
	FRAMES_ALL,
};

static inline bool frame_view__shows_one_kind(enum frame_view view)
{
	return view == FRAMES_MANAGED || view == FRAMES_NATIVE;
}

/* A stack as the machine had it, before inlined calls are added. */
struct call_list {
	uint32_t depth;
	uint32_t user_start; /* equals 'depth' if there is no user-space part */
	frame_id frames[MAX_STACK_DEPTH];
	uint64_t addresses[MAX_STACK_DEPTH];
	bool is_return_address[MAX_STACK_DEPTH];
};

/* Removes the calls that the view does not show, which may be all. */
void frame_view__apply(enum frame_view view, const struct frames *frames, struct call_list *calls);
