#include "util/stat/user_watch.h"

void user_watch__deinit(struct user_watch *watch)
{
	thread_map__deinit(&watch->seen);
	id_map__deinit(&watch->covered);
	*watch = (struct user_watch){};
}

void user_watch__reset(struct user_watch *watch, const struct thread_map *threads,
		       const struct evlist *evlist)
{
	user_watch__deinit(watch);
	vector__for_each (thread, &threads->threads)
		thread_map__add(&watch->seen, thread->pid, thread->tid);
	vector__for_each (evsel, &evlist->events) {
		vector__for_each (descriptor, &(*evsel)->descriptors)
			id_map__set(&watch->covered, descriptor->thread.pid, 1);
	}
}

static bool is_covered(const struct user_watch *watch, pid_t pid)
{
	return id_map__get(&watch->covered, pid) != ID_NONE;
}

struct error *user_watch__scan(struct user_watch *watch, const struct u32_vector *uids,
			       bool inherit, bool *found_stranger)
{
	const size_t known = watch->seen.threads.count;

	*found_stranger = false;
	TRY(thread_map__add_users(&watch->seen, uids));
	for (size_t i = known; i < watch->seen.threads.count && !*found_stranger; i++) {
		const struct thread_id thread = watch->seen.threads.items[i];
		struct thread_status status;

		if (!thread_status__read(&status, thread.tid))
			continue;
		if (inherit && (is_covered(watch, thread.pid) || is_covered(watch, status.parent)))
			id_map__set(&watch->covered, thread.pid, 1);
		else
			*found_stranger = true;
	}
	return NULL;
}
