#include "util/stat/user_watch.h"

#include "util/system/users.h"

void user_watch__deinit(struct user_watch *watch)
{
	thread_map__deinit(&watch->seen);
	thread_map__deinit(&watch->outsiders);
	id_map__deinit(&watch->covered);
	coverage__deinit(&watch->coverage);
}

static bool is_covered(const struct user_watch *watch, pid_t pid)
{
	return id_map__get(&watch->covered, pid) != ID_NONE;
}

void user_watch__reset(struct user_watch *watch, const struct thread_map *threads,
		       const struct evlist *evlist)
{
	thread_map__deinit(&watch->seen);
	id_map__deinit(&watch->covered);
	coverage__update(&watch->coverage);
	vector__for_each (evsel, &evlist->events) {
		vector__for_each (descriptor, &(*evsel)->descriptors)
			id_map__set(&watch->covered, descriptor->thread.pid, 1);
	}
	vector__for_each (thread, &threads->threads) {
		thread_map__add(&watch->seen, thread->pid, thread->tid);
		coverage__set(&watch->coverage, thread->pid, is_covered(watch, thread->pid));
	}
}

/* A process may not be observed from its change of uid until its next exec. */
static bool may_observe(pid_t tid)
{
	AUTO_FREE char *link = xasprintf("/proc/%d/exe", tid);
	char target = 0;

	return readlink(link, &target, sizeof(target)) >= 0;
}

/* Whether it has the events of a thread that was opened as another user's. */
static bool counts_for_another(const struct user_watch *watch, struct thread_id thread,
			       const struct thread_status *status)
{
	const pid_t sources[] = { thread.tid, thread.pid, status->parent };

	for (size_t i = 0; watch->uid_by_tid && i < ARRAY_SIZE(sources); i++) {
		const uint32_t uid = id_map__get(watch->uid_by_tid, sources[i]);

		if (uid != ID_NONE) {
			id_map__set(watch->uid_by_tid, thread.tid, uid);
			return uid != status->uid;
		}
	}
	return false;
}

static bool is_misplaced(struct user_watch *watch, struct thread_id thread)
{
	const struct coverage *coverage = &watch->coverage;
	const bool is_new = !thread_map__has(&watch->seen, thread.tid);
	struct thread_status status;

	if (!thread_status__read(&status, thread.tid) || status.exited)
		return false;

	const bool is_theirs = users__has(coverage->uids, status.uid);

	if (is_theirs && counts_for_another(watch, thread, &status))
		return true;
	if (!is_new)
		return is_covered(watch, thread.pid) ? !is_theirs
						     : is_theirs && may_observe(thread.tid);
	if (!coverage->inherits ||
	    !(is_covered(watch, thread.pid) || is_covered(watch, status.parent)))
		return is_theirs;
	if (!is_theirs)
		return thread_map__add(&watch->outsiders, thread.pid, thread.tid);
	thread_map__add(&watch->seen, thread.pid, thread.tid);
	id_map__set(&watch->covered, thread.pid, 1);
	return false;
}

struct error *user_watch__scan(struct user_watch *watch, bool *found_one)
{
	CLEANUP(thread_map__deinit) struct thread_map all = {};

	*found_one = false;
	TRY(thread_map__add_all(&all));
	for (size_t i = 0; i < all.threads.count && !*found_one; i++)
		*found_one = is_misplaced(watch, all.threads.items[i]);
	return NULL;
}
