#include "util/capture/tasks/newcomers.h"

#include "util/system/users.h"

#include <errno.h>

/*
 * A process may not be observed between changing its uid and its next exec. So one that is refused
 * is tried again at each scan, and named only if it stays that way.
 */
enum thread_state { THREAD_COVERED, THREAD_REFUSED, THREAD_NAMED };

void newcomers__init(struct newcomers *newcomers, struct attachment *attachment)
{
	const struct capture_plan *plan = attachment->plan;

	*newcomers = (struct newcomers){ .attachment = attachment };
	if (plan->selection == SELECT_USERS && !plan->per_cpu)
		coverage__init(&newcomers->coverage, &plan->job.target->uids,
			       !capture_plan__sampling(plan)->no_inherit);
	vector__for_each (thread, &plan->threads.threads) {
		id_map__set(&newcomers->state_by_tid, thread->tid, THREAD_NAMED);
		coverage__set(&newcomers->coverage, thread->pid, false);
	}
	vector__for_each (descriptor,
			  &attachment->lists[LIST_SIDE_BAND]->events.items[0]->descriptors) {
		id_map__set(&newcomers->state_by_tid, descriptor->thread.tid, THREAD_COVERED);
		coverage__set(&newcomers->coverage, descriptor->thread.pid, true);
		newcomers->first_late_id = descriptor->id + 1;
	}
}

void newcomers__deinit(struct newcomers *newcomers)
{
	id_map__deinit(&newcomers->state_by_tid);
	id_map__deinit(&newcomers->id_by_thread_slot);
	coverage__deinit(&newcomers->coverage);
}

/* The exec of a set-uid program also ends a thread's events, with an exit record. */
void newcomers__note(struct newcomers *newcomers, const struct record *record)
{
	struct task_record task;

	if (!record__as_task(record, &task))
		return;
	newcomers->coverage.tasks_seen += record->type == PERF_RECORD_FORK;
	if (record->type == PERF_RECORD_EXIT)
		id_map__remove(&newcomers->state_by_tid, task.tid);
	else if (!capture_plan__sampling(newcomers->attachment->plan)->no_inherit)
		id_map__set(&newcomers->state_by_tid, task.tid, THREAD_COVERED);
}

void newcomers__list(struct newcomers *newcomers, struct thread_map *listed)
{
	const struct target *target = newcomers->attachment->plan->job.target;
	struct id_map still_there = {};

	/* Whose a thread is, is only looked up for those that are not covered. */
	error__delete(target->kind == TARGET_USERS ? thread_map__add_all(listed)
						   : target__find_threads(target, listed));
	vector__for_each (thread, &listed->threads) {
		const uint32_t state = id_map__get(&newcomers->state_by_tid, thread->tid);

		if (state != ID_NONE)
			id_map__set(&still_there, thread->tid, state);
	}
	id_map__deinit(&newcomers->state_by_tid);
	newcomers->state_by_tid = still_there;
}

static bool is_wanted(const struct target *target, pid_t tid, struct thread_status *status)
{
	return thread_status__read(status, tid) && !status->exited &&
	       (target->kind != TARGET_USERS || users__has(&target->uids, status->uid));
}

static void note_refusal(struct newcomers *newcomers, struct thread_id thread)
{
	const struct recorder_job *job = &newcomers->attachment->plan->job;
	const uint32_t state = id_map__get(&newcomers->state_by_tid, thread.tid);
	struct thread_status status;

	id_map__set(&newcomers->state_by_tid, thread.tid,
		    state == ID_NONE ? THREAD_REFUSED : THREAD_NAMED);
	if (state == THREAD_REFUSED && thread.tid == thread.pid &&
	    is_wanted(job->target, thread.tid, &status))
		log__warn(job->log, "skipping process %d (%s), which you may not observe",
			  thread.pid, status.comm);
}

void newcomers__attach(struct newcomers *newcomers, const struct thread_map *listed,
		       struct thread_map *attached)
{
	const struct recorder_job *job = &newcomers->attachment->plan->job;
	CLEANUP(thread_map__deinit) struct thread_map wanted = {};
	struct thread_status status;

	vector__for_each (thread, &listed->threads) {
		if (id_map__get(&newcomers->state_by_tid, thread->tid) != THREAD_COVERED &&
		    is_wanted(job->target, thread->tid, &status))
			thread_map__add(&wanted, thread->pid, thread->tid);
	}
	if (!wanted.threads.count)
		return;
	newcomers->has_late_ids = true;

	OWNED(error) error = attachment__add_threads(newcomers->attachment, &wanted, attached);

	if (error && error->code != EACCES && error->code != EPERM) {
		if (!newcomers->warned)
			log__warn_error(job->log,
					error__wrap(STEAL(error), "new threads are missed"));
		newcomers->warned = true;
		return;
	}
	coverage__update(&newcomers->coverage);
	vector__for_each (thread, &wanted.threads) {
		coverage__set(&newcomers->coverage, thread->pid,
			      thread_map__has(attached, thread->tid));
		if (thread_map__has(attached, thread->tid))
			id_map__set(&newcomers->state_by_tid, thread->tid, THREAD_COVERED);
		else
			note_refusal(newcomers, *thread);
	}
}

static uint32_t tid_of(const struct record *record)
{
	const struct sample_plan *plan = &record->event->plan;
	const size_t pid =
		record->type == PERF_RECORD_SAMPLE ? plan->tid : record->size - plan->trailer_size;

	return load_u32(record->bytes + pid + sizeof(uint32_t));
}

/* Some kernels give two software events that sample one occurrence the id and time of the first. */
static bool repeats_last_sample(struct newcomers *newcomers, const struct record *record,
				uint64_t id)
{
	const bool repeats =
		id == newcomers->last_id && record->time && record->time == newcomers->last_time;

	newcomers->last_id = id;
	newcomers->last_time = record->time;
	return repeats;
}

/*
 * Two ids from the first opening are no duplicates: a wake-up tracepoint, for one, reports under
 * the woken thread's event but with the waker's tid.
 */
bool newcomers__is_duplicate(struct newcomers *newcomers, const struct record *record,
			     uint32_t slot, uint64_t id)
{
	enum { EARLY_ID = 0 };

	if (!newcomers->has_late_ids || record->type == PERF_RECORD_LOST)
		return false;
	if (record->type == PERF_RECORD_SAMPLE && repeats_last_sample(newcomers, record, id))
		return true;

	const uint64_t key = (uint64_t)slot << 32 | tid_of(record);
	const uint32_t source = id < newcomers->first_late_id ? EARLY_ID : (id % INT32_MAX) + 1;
	const uint32_t chosen = id_map__get(&newcomers->id_by_thread_slot, key);

	if (chosen == ID_NONE)
		id_map__set(&newcomers->id_by_thread_slot, key, source);
	return chosen != ID_NONE && chosen != source;
}

void newcomers__forget_duplicates(struct newcomers *newcomers)
{
	id_map__deinit(&newcomers->id_by_thread_slot);
}
