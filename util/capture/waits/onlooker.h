/*
 * Learns about waits without BPF. Switch records say when each began and ended; the onlooker reads
 * in /proc, a hundred times a second, what the threads that are off the CPU are blocked in, and how
 * long they were kept from a CPU.
 */
#pragma once

#include "util/capture/tasks/task_filter.h"

struct onlooker *onlooker__new(const struct task_filter *filter);
void onlooker__delete(struct onlooker *onlooker);

/* Show it the records of switches and exits as they arrive. */
void onlooker__note(struct onlooker *onlooker, const struct record *record);
/* For the threads that exist before any of those. */
void onlooker__begin(struct onlooker *onlooker, const struct thread_map *blocked, uint64_t time);

/*
 * After each reading of the rings: appends PRIVATE_PROBED records, and lists the threads that were
 * looked at, as of 'now'.
 */
void onlooker__look(struct onlooker *onlooker, uint64_t now, struct output *records,
		    struct thread_map *seen);
/* Has the next look take in every thread that is blocked. */
void onlooker__forget_looks(struct onlooker *onlooker);
