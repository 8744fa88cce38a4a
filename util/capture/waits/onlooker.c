#include "util/capture/waits/onlooker.h"

#include "util/base/file.h"
#include "util/capture/waits/inspection.h"
#include "util/capture/waits/wait_writer.h"
#include "util/data/wait.h"
#include "util/system/quotas.h"

#define LOOK_INTERVAL (5 * NSEC_PER_MSEC)
#define LEAST_DELAY (200 * (int64_t)NSEC_PER_USEC)
#define MOST_DEBT (20 * (int64_t)NSEC_PER_MSEC)
#define QUOTA_LIFE (10 * NSEC_PER_SEC)

enum { MOST_LOOKS = 64 }; /* at a time, unless all are asked for */

struct passage {
	uint64_t time;
	struct thread_id thread;
	enum { COMES, BLOCKS, IS_PREEMPTED, EXITS } kind;
};

struct watched_thread {
	struct thread_id id;
	uint64_t left; /* or 0 while it runs */
	bool was_preempted, was_looked_at;
	bool was_throttled; /* in its last long wait for a CPU */
	/* The kernel's sum of its waits for a CPU, less those that are known; and when that was
	 * read. */
	int64_t unexplained;
	uint64_t kernels_delay, delay_read_at;
	uint64_t quota_sought_at;
	uint32_t quota; /* one more than its index; or 0 */
};

struct watched_quota {
	char *path;
	struct quota quota;
	uint64_t sum, read_at;
	uint64_t growth, grew_after; /* the last time that it did */
	uint64_t used_at;
};

struct onlooker {
	const struct task_filter *filter;
	VECTOR(struct passage) passages; /* since the last look */
	VECTOR(struct watched_thread) threads;
	struct id_map index_by_tid;
	struct cgroup_hierarchy cpu_cgroups;
	VECTOR(struct watched_quota) quotas;
	uint64_t looked_at;
	size_t next;
	bool must_see_all;
};

struct onlooker *onlooker__new(const struct task_filter *filter)
{
	struct onlooker *onlooker = xcalloc(1, sizeof(*onlooker));

	onlooker->filter = filter;
	cgroup_hierarchy__find(&onlooker->cpu_cgroups, "cpu", NULL);
	return onlooker;
}

void onlooker__delete(struct onlooker *onlooker)
{
	if (!onlooker)
		return;
	vector__for_each (quota, &onlooker->quotas)
		free(quota->path);
	vector__deinit(&onlooker->quotas);
	vector__deinit(&onlooker->passages);
	vector__deinit(&onlooker->threads);
	id_map__deinit(&onlooker->index_by_tid);
	cgroup_hierarchy__deinit(&onlooker->cpu_cgroups);
	free(onlooker);
}

void onlooker__note(struct onlooker *onlooker, const struct record *record)
{
	struct sample who = {};
	struct passage passage = { record->time, .kind = COMES };

	if (!record__sample_id(record, &who) || who.tid <= 0)
		return;
	passage.thread = (struct thread_id){ who.pid, who.tid };
	if (record->type == PERF_RECORD_EXIT)
		passage.kind = EXITS;
	else if (record->misc & PERF_RECORD_MISC_SWITCH_OUT)
		passage.kind =
			record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? IS_PREEMPTED : BLOCKS;
	vector__push(&onlooker->passages, passage);
}

/* For one that is running, the wait that this begins never ends. */
void onlooker__begin(struct onlooker *onlooker, const struct thread_map *blocked, uint64_t time)
{
	vector__for_each (task, &onlooker->filter->tasks.tasks) {
		if (!task->exited)
			vector__push(&onlooker->passages,
				     (struct passage){ time,
						       { task->process->pid, task->tid },
						       thread_map__has(blocked, task->tid)
							       ? BLOCKS
							       : IS_PREEMPTED });
	}
}

static struct watched_thread *thread_of(struct onlooker *onlooker, struct thread_id id)
{
	const uint32_t index = id_map__get(&onlooker->index_by_tid, id.tid);

	if (index != ID_NONE)
		return &onlooker->threads.items[index];
	id_map__set(&onlooker->index_by_tid, id.tid, onlooker->threads.count);
	vector__push(&onlooker->threads, (struct watched_thread){ id });
	return vector__last(&onlooker->threads);
}

static void forget(struct onlooker *onlooker, struct watched_thread *thread)
{
	const pid_t tid = thread->id.tid;

	*thread = onlooker->threads.items[--onlooker->threads.count];
	id_map__set(&onlooker->index_by_tid, thread->id.tid, thread - onlooker->threads.items);
	id_map__remove(&onlooker->index_by_tid, tid);
}

static uint32_t watch_quota(struct onlooker *onlooker, const char *path, struct quota quota,
			    uint64_t now)
{
	struct watched_quota *spare = NULL;

	vector__for_each (known, &onlooker->quotas) {
		if (strcmp(known->path, path) == 0) {
			known->quota = quota;
			known->used_at = now;
			return known - onlooker->quotas.items + 1;
		}
		spare = now - known->used_at > 2 * QUOTA_LIFE ? known : spare;
	}
	spare = spare ?: vector__append(&onlooker->quotas);
	free(spare->path);
	*spare = (struct watched_quota){ xstrdup(path), quota,
					 quota__throttled_time(&onlooker->cpu_cgroups, path), now,
					 .used_at = now };
	return spare - onlooker->quotas.items + 1;
}

/* The tightest among the thread's cgroup and those above it. */
static void seek_quota(struct onlooker *onlooker, struct watched_thread *thread, uint64_t now)
{
	const struct cgroup_hierarchy *cgroups = &onlooker->cpu_cgroups;
	AUTO_FREE char *path = cgroups->mount_point
				       ? cgroup_hierarchy__path_of_thread(cgroups, thread->id.tid)
				       : NULL;
	double tightest = 0;
	struct quota quota;

	thread->quota_sought_at = now;
	thread->quota = 0;
	for (char *slash; path && (slash = strrchr(path, '/')); *slash = '\0') {
		if (!quota__read(&quota, cgroups, path) ||
		    (double)quota.period / (double)quota.limit < tightest)
			continue;
		tightest = (double)quota.period / (double)quota.limit;
		thread->quota = watch_quota(onlooker, path, quota, now);
	}
}

static void read_quotas(struct onlooker *onlooker, uint64_t now)
{
	vector__for_each (quota, &onlooker->quotas) {
		if (now - quota->used_at > 2 * QUOTA_LIFE)
			continue;

		const uint64_t sum = quota__throttled_time(&onlooker->cpu_cgroups, quota->path);

		if (sum > quota->sum) {
			quota->growth = sum - quota->sum;
			quota->grew_after = quota->read_at;
		}
		quota->sum = sum;
		quota->read_at = now;
	}
}

/* A switch record does not tell when a thread was woken, but the kernel sums up what followed. */
static void read_delay(struct watched_thread *thread, uint64_t now)
{
	AUTO_FREE char *text =
		file__read_value("/proc/%d/task/%d/schedstat", thread->id.pid, thread->id.tid);
	const char *second = text ? strchr(text, ' ') : NULL;
	const uint64_t delay = second ? strtoull(second, NULL, 10) : thread->kernels_delay;

	thread->unexplained = thread->delay_read_at
				      ? MAX(thread->unexplained, -MOST_DEBT) +
						(int64_t)(delay - thread->kernels_delay)
				      : 0;
	thread->kernels_delay = delay;
	thread->delay_read_at = now;
}

static void end_wait(struct onlooker *onlooker, struct watched_thread *thread, uint64_t end,
		     bool goes_on, struct output *records)
{
	const struct watched_quota *quota =
		thread->quota ? &onlooker->quotas.items[thread->quota - 1] : NULL;
	struct probed_wait wait = { { PROBED_WAIT, 0, thread->id.pid, thread->id.tid, end - 1 },
				    .cause.flags = CAUSE_PREEMPTED,
				    .kind = WAIT_DELAYED };
	const uint64_t length = end - thread->left;
	uint64_t delay = length;

	if (!thread->was_preempted) {
		delay = thread->unexplained < LEAST_DELAY
				? 0
				: MIN((uint64_t)thread->unexplained, length);
		thread->unexplained -= (int64_t)delay;
	}
	/* The kernel counts a throttling when it is over. */
	if (quota && (goes_on ? thread->was_throttled
			      : end - delay <= quota->grew_after && end > quota->grew_after)) {
		wait.times.throttled = goes_on ? delay : MIN(delay, quota->growth);
		wait.quota = quota->quota.limit;
		wait.period = quota->quota.period;
		probed_path__set(&wait.file.path, quota->path);
	}
	if (delay > 2 * LOOK_INTERVAL)
		thread->was_throttled = wait.times.throttled;
	wait.times.runnable = delay - wait.times.throttled;
	if (thread->was_preempted ? wait.times.throttled : delay)
		probed_record__append(records, &wait, probed_wait__size(&wait));
}

static int compare_passages(const void *left_pointer, const void *right_pointer)
{
	const struct passage *left = left_pointer, *right = right_pointer;

	return COMPARE(left->thread.tid, right->thread.tid) ?: COMPARE(left->time, right->time);
}

/* All of one thread. What preemptions explain of its delay is taken off first. */
static void follow(struct onlooker *onlooker, const struct passage *first,
		   const struct passage *end, uint64_t now, struct output *records)
{
	struct watched_thread *thread = thread_of(onlooker, first->thread);
	uint64_t preempted_at = thread->was_preempted ? thread->left : 0;
	const bool is_new = !thread->delay_read_at;

	read_delay(thread, now);
	if (now - thread->quota_sought_at > QUOTA_LIFE || is_new)
		seek_quota(onlooker, thread, now);
	for (const struct passage *passage = first; passage < end && !is_new; passage++) {
		if (passage->kind == COMES && preempted_at)
			thread->unexplained -= (int64_t)(passage->time - preempted_at);
		preempted_at = passage->kind == IS_PREEMPTED ? passage->time : 0;
	}
	for (const struct passage *passage = first; passage < end; passage++) {
		if (passage->kind == COMES && thread->left && thread->left < passage->time)
			end_wait(onlooker, thread, passage->time, false, records);
		thread->left = passage->kind == COMES ? 0 : passage->time;
		thread->was_preempted = passage->kind == IS_PREEMPTED;
		thread->was_looked_at = false;
	}
	if (end[-1].kind == EXITS)
		forget(onlooker, thread);
}

static void look_at_blocked(struct onlooker *onlooker, uint64_t now, struct output *records,
			    struct thread_map *seen)
{
	for (size_t left = onlooker->threads.count, looks = 0;
	     left && (looks < MOST_LOOKS || onlooker->must_see_all); left--) {
		struct watched_thread *thread =
			&onlooker->threads.items[onlooker->next++ % onlooker->threads.count];
		struct probed_wait wait;

		if (onlooker->must_see_all && thread->left && thread->was_preempted &&
		    thread->left < now)
			end_wait(onlooker, thread, now, true, records);
		if (!thread->left || thread->was_preempted || thread->was_looked_at)
			continue;
		looks++;
		thread->was_looked_at = true;
		if (probed_wait__inspect(&wait, thread->id, now)) {
			probed_record__append(records, &wait, probed_wait__size(&wait));
			thread_map__add(seen, thread->id.pid, thread->id.tid);
		} else if (task__is_gone(thread->id.tid)) {
			forget(onlooker, thread);
		}
	}
	onlooker->must_see_all = false;
}

void onlooker__look(struct onlooker *onlooker, uint64_t now, struct output *records,
		    struct thread_map *seen)
{
	const struct passage *end = onlooker->passages.items + onlooker->passages.count;

	if (now - onlooker->looked_at < LOOK_INTERVAL && !onlooker->must_see_all)
		return;
	onlooker->looked_at = now;
	read_quotas(onlooker, now);
	vector__sort(&onlooker->passages, compare_passages);
	for (const struct passage *first = onlooker->passages.items, *next; first < end;
	     first = next) {
		for (next = first; next < end && next->thread.tid == first->thread.tid;)
			next++;
		if (task_filter__selects(onlooker->filter, first->thread.tid))
			follow(onlooker, first, next, now, records);
	}
	onlooker->passages.count = 0;
	look_at_blocked(onlooker, now, records, seen);
}

void onlooker__forget_looks(struct onlooker *onlooker)
{
	vector__for_each (thread, &onlooker->threads)
		thread->was_looked_at = false;
	onlooker->must_see_all = true;
}
