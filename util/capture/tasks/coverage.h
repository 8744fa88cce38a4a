/*
 * For events on the threads of some users: counts their processes that those events missed. One
 * that descends from no covered process is found only by a scan of /proc, and may end before that.
 * The process connector tells of each. Without it, only an upper bound is known.
 */
#pragma once

#include "util/system/thread_map.h"

/* A zeroed one counts nothing. */
struct coverage {
	const struct u32_vector *uids;
	bool inherits;
	int connector; /* or -1 */
	struct id_map state_by_pid;
	uint64_t missed, found_late;
	bool overflowed;
	uint64_t tasks_at_start,
		tasks_seen; /* that the machine had started; and of the later ones */
};

/* Before /proc is first read. */
void coverage__init(struct coverage *coverage, const struct u32_vector *uids, bool inherits);
void coverage__deinit(struct coverage *coverage);

static inline int coverage__poll_fd(const struct coverage *coverage)
{
	return coverage->uids ? coverage->connector : -1;
}

/* Takes the connector's reports. Returns whether a process has joined the users, or left them. */
bool coverage__update(struct coverage *coverage);
/* The events have been opened on a process, or may not be. */
void coverage__set(struct coverage *coverage, pid_t pid, bool is_covered);
/* At the end: a warning of what was missed, or NULL. */
MUST_CHECK struct error *coverage__gaps(struct coverage *coverage);
