/*
 * A set of running threads, found through /proc by process, by thread or by real uid. A thread is
 * in the map once, in order of arrival, so that after a rescan the newcomers are the tail.
 * A zeroed map is empty. A thread that exits during a scan is left out, and so is a zombie.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/id_map.h"
#include "util/base/vector.h"

#include <sys/types.h>

struct thread_id {
	pid_t pid;
	pid_t tid;
};

struct thread_map {
	VECTOR(struct thread_id) threads;
	struct id_map index_by_tid;
};

/* What /proc/TID/status says. */
struct thread_status {
	pid_t pid;
	pid_t parent;
	uid_t uid; /* the real one */
	uint32_t thread_count;
	bool exited; /* a zombie */
	char comm[64];
};

void thread_map__deinit(struct thread_map *map);

/* False if the thread was there already. */
bool thread_map__add(struct thread_map *map, pid_t pid, pid_t tid);
/* Every thread of a process, or one thread. One that does not exist is an error with code ESRCH. */
MUST_CHECK struct error *thread_map__add_process(struct thread_map *map, pid_t pid);
MUST_CHECK struct error *thread_map__add_thread(struct thread_map *map, pid_t tid);
/* Every thread of the processes below these, but for our own process and those below it. */
void thread_map__add_descendants(struct thread_map *map, const struct u32_vector *pids);
/* Every thread whose real uid is among 'uids'. Threads already in the map are not looked at. */
MUST_CHECK struct error *thread_map__add_users(struct thread_map *map,
					       const struct u32_vector *uids);
MUST_CHECK struct error *thread_map__add_all(struct thread_map *map);

static inline bool thread_map__has(const struct thread_map *map, pid_t tid)
{
	return id_map__get(&map->index_by_tid, tid) != ID_NONE;
}

/* Fails if /proc is that of another pid namespace, where our ids stand for other tasks. */
MUST_CHECK struct error *thread_map__check_proc(void);

/* False if the thread is gone. */
bool thread_status__read(struct thread_status *status, pid_t tid);
