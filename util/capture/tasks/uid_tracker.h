/*
 * Learns when a thread's real uid changes: exactly, from the process connector; or without that,
 * approximately, by looking at /proc at each exec and several times a second.
 */
#pragma once

#include "util/capture/output/sink.h"
#include "util/capture/tasks/task_table.h"

struct uid_tracker {
	struct sink *sink;
	const struct task_table *tasks;
	int connector; /* to poll; -1 if there is none */
	uint64_t next_scan; /* UINT64_MAX while uids are exact */
};

/* Start it before /proc is read, so that no change falls between. Does nothing without uids. */
void uid_tracker__init(struct uid_tracker *tracker, struct sink *sink,
		       const struct task_table *tasks);
/* Accepts a zeroed tracker. */
void uid_tracker__deinit(struct uid_tracker *tracker);

bool uid_tracker__looks_at_execs(const struct uid_tracker *tracker);
/* Both append a PRIVATE_THREAD_UID record for each change, of any thread, under its time. */
void uid_tracker__collect(struct uid_tracker *tracker, struct synthesis *changes);
void uid_tracker__note_comm(const struct uid_tracker *tracker, const struct record *record,
			    struct synthesis *changes);

/* When to scan /proc next after a scan that began at 'start': soon, but rarely if it was slow. */
uint64_t next_proc_scan(uint64_t start);
