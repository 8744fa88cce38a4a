#include "util/capture/tasks/uid_tracker.h"

#include "util/base/clock.h"
#include "util/capture/tasks/process_connector.h"

#define SHORTEST_SCAN_PAUSE (150 * NSEC_PER_MSEC)
#define LONGEST_SCAN_PAUSE (600 * NSEC_PER_MSEC)

enum { PAUSE_PER_SCAN_TIME = 20 };

uint64_t next_proc_scan(uint64_t start)
{
	const uint64_t now = clock__now();
	const uint64_t pause = (now - start) * PAUSE_PER_SCAN_TIME;

	return now + MIN(MAX(pause, SHORTEST_SCAN_PAUSE), LONGEST_SCAN_PAUSE);
}

static void become_approximate(struct sink *sink, const char *cause, const char *hint)
{
	AUTO_FREE char *warning = xasprintf("uids are approximate: %s", cause);

	sink__add_traits(sink, TRAIT_UIDS_APPROXIMATE);
	sink__add_caveat_about(sink, TOPIC_USERS, warning, hint);
}

void uid_tracker__init(struct uid_tracker *tracker, struct sink *sink,
		       const struct task_table *tasks)
{
	*tracker = (struct uid_tracker){ sink, tasks, .connector = -1, .next_scan = UINT64_MAX };
	if (!sink->plan->tracks_uids)
		return;

	OWNED(error) error = process_connector__open(true, &tracker->connector);

	if (!error)
		return;
	tracker->next_scan = next_proc_scan(clock__now());
	become_approximate(sink, error->message,
			   "a change of uid is noticed at the next exec, or within a second; for "
			   "exact uids, record as root outside a container");
}

void uid_tracker__deinit(struct uid_tracker *tracker)
{
	if (tracker->sink)
		process_connector__close(tracker->connector);
}

static void scan(const struct uid_tracker *tracker, struct synthesis *changes)
{
	struct thread_status status;

	vector__for_each (task, &tracker->tasks->tasks) {
		if (task->exited || !thread_status__read(&status, task->tid) ||
		    status.uid == task->uid)
			continue;
		changes->time = clock__now();
		synthesis__uid(changes, status.pid, task->tid, status.uid);
	}
}

/* The scans go on for good: the table lags, so no single one is sure to see every thread. */
static void note_overflow(struct uid_tracker *tracker)
{
	if (tracker->next_scan != UINT64_MAX)
		return;
	tracker->next_scan = next_proc_scan(clock__now());
	become_approximate(tracker->sink, "the process connector overflowed",
			   "changes of uid came faster than they could be read, and some were "
			   "noticed late");
}

void uid_tracker__collect(struct uid_tracker *tracker, struct synthesis *changes)
{
	const uint64_t now = clock__now();
	struct task_change change;

	while (tracker->connector >= 0) {
		const enum connector_status status =
			process_connector__next(tracker->connector, &change);

		if (status == CONNECTOR_EMPTY)
			break;
		if (status == CONNECTOR_OVERFLOWED) {
			note_overflow(tracker);
			continue;
		}
		changes->time = change.time;
		synthesis__uid(changes, change.pid, change.tid, change.uid);
	}
	if (now < tracker->next_scan)
		return;
	scan(tracker, changes);
	tracker->next_scan = next_proc_scan(now);
}

bool uid_tracker__looks_at_execs(const struct uid_tracker *tracker)
{
	return tracker->sink->plan->tracks_uids && tracker->connector < 0;
}

/* Nearly every change of uid is followed by an exec, whose record reaches us at once. */
void uid_tracker__note_comm(const struct uid_tracker *tracker, const struct record *record,
			    struct synthesis *changes)
{
	struct thread_status status;
	struct comm_record comm;

	if (!uid_tracker__looks_at_execs(tracker) || !record__as_comm(record, &comm) ||
	    !comm.exec || !thread_status__read(&status, comm.tid))
		return;
	changes->time = record->time;
	synthesis__uid(changes, comm.pid, comm.tid, status.uid);
}
