/*
 * For --off-cpu: makes up the samples of threads that are blocked, as the kernel would have taken
 * them. BPF gives all their registers and their stacks in the kernel; without it, /proc gives the
 * two registers that most unwind tables need.
 */
#pragma once

#include "util/capture/tasks/task_filter.h"

struct blocked_threads *blocked_threads__new(const struct task_filter *filter);
void blocked_threads__delete(struct blocked_threads *blocked);

/*
 * As the recording begins: lists the selected threads that are blocked, and has the wait probe, if
 * there is one, follow all that are selected.
 */
void blocked_threads__find(struct blocked_threads *blocked, uint64_t time,
			   struct thread_map *found);

/* Valid until the next call. False if no event would have seen the thread. */
bool blocked_threads__sample(struct blocked_threads *blocked, struct thread_id thread,
			     uint64_t time, struct record *sample);
