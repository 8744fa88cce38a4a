/*
 * For --off-cpu: makes up the samples of the threads that left the CPU before the recording began,
 * as the kernel would have taken them. BPF gives all their registers and their stacks in the
 * kernel; without it, /proc gives the two registers that most unwind tables need.
 */
#pragma once

#include "util/capture/tasks/task_filter.h"

/* Lists the selected threads that are blocked now, with what the kernel has saved of them. */
struct blocked_threads *blocked_threads__new(const struct task_filter *filter, uint64_t time);
void blocked_threads__delete(struct blocked_threads *blocked);
DEFINE_OWNED(blocked_threads)

/* The next sample, valid until the next call. False at the end. */
bool blocked_threads__next(struct blocked_threads *blocked, struct record *sample);
