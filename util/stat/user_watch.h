/*
 * For counters on the threads of some users: notices those that no counter covers, and those that
 * are counted but have become another user's.
 *
 * A thread inherits the counters of the one that made it, and opening more on it would count it
 * twice. Its parent usually tells whether it did, but an orphan looks just like a fresh login. So a
 * stranger is never added: all counters are replaced, by new ones on every thread there is then.
 */
#pragma once

#include "util/capture/tasks/coverage.h"
#include "util/event/evlist.h"

/* A zeroed watch has seen nothing. */
struct user_watch {
	struct thread_map seen;
	struct thread_map
		outsiders; /* other users' children of covered ones, once they were shed */
	struct id_map *uid_by_tid; /* whom a thread is counted for, if users are told apart */
	struct id_map covered; /* the pids of processes that are counted */
	struct coverage coverage;
};

void user_watch__deinit(struct user_watch *watch);

/* Starts afresh, from the threads that were found and the events that were opened on them. */
void user_watch__reset(struct user_watch *watch, const struct thread_map *threads,
		       const struct evlist *evlist);
/* Scans /proc for a reason to replace the counters. */
MUST_CHECK struct error *user_watch__scan(struct user_watch *watch, bool *found_one);
