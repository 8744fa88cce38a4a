/* Reads in /proc what the BPF program would have seen of a thread that is blocked. */
#pragma once

#include "util/capture/bpf/wait_records.h"
#include "util/system/process.h"
#include "util/system/thread_map.h"

/* False if it is not blocked. */
bool probed_wait__inspect(struct probed_wait *wait, struct thread_id thread, uint64_t time);

/* Takes a path that starts with a slash. */
void probed_path__set(struct probed_path *path, const char *text);

static inline size_t probed_wait__size(const struct probed_wait *wait)
{
	return offsetof(struct probed_wait, file.path.names) + wait->file.path.size;
}
