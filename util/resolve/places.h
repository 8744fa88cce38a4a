/* Tells a program's own frames from those of the kernel, and of the libraries that all programs
 * use. */
#pragma once

#include "util/resolve/frames.h"

/* By its object alone, which loads no symbols. */
bool frames__is_in_system(const struct frames *frames, frame_id id);

/*
 * Where in a stack, leaf first, the program itself is: at its innermost own function, or else at
 * the best that there is. A function of Python or Java goes before native code. 0 for an empty one.
 */
uint32_t frames__find_place(struct frames *frames, const frame_id *stack, uint32_t depth);
