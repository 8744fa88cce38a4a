#include "util/capture/tasks/coverage.h"

#include "util/base/file.h"
#include "util/capture/tasks/process_connector.h"
#include "util/system/users.h"

#include <inttypes.h>

/* A process that is none of these is another user's. A forbidden one is named, not counted. */
enum process_state { COVERED, UNCOVERED, FORBIDDEN };

static uint64_t tasks_since_boot(void)
{
	static const char key[] = "\nprocesses ";
	AUTO_FREE char *text = file__read_value("/proc/stat");
	const char *line = text ? strstr(text, key) : NULL;

	return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

void coverage__init(struct coverage *coverage, const struct u32_vector *uids, bool inherits)
{
	*coverage = (struct coverage){ uids, inherits, .tasks_at_start = tasks_since_boot() };
	error__delete(process_connector__open(false, &coverage->connector));
}

void coverage__deinit(struct coverage *coverage)
{
	process_connector__close(coverage__poll_fd(coverage));
	id_map__deinit(&coverage->state_by_pid);
}

static bool follow(struct coverage *coverage, const struct task_change *change)
{
	struct id_map *states = &coverage->state_by_pid;
	const uint32_t state = id_map__get(states, change->pid);
	const uint32_t parent = id_map__get(states, change->parent_pid);
	const bool changes_uid = change->kind == TASK_CHANGES_UID;
	const bool joins = changes_uid && users__has(coverage->uids, change->uid);

	if (change->kind == TASK_STARTS) {
		if (change->tid == change->pid && state == ID_NONE && parent != ID_NONE)
			id_map__set(states, change->pid,
				    parent == COVERED && coverage->inherits ? COVERED : UNCOVERED);
	} else if (joins && state == ID_NONE) {
		id_map__set(states, change->pid, UNCOVERED);
	} else if (!joins && change->tid == change->pid && (!changes_uid || state != COVERED)) {
		coverage->missed += state == UNCOVERED;
		id_map__remove(states, change->pid);
	}
	return joins || (changes_uid && state == COVERED);
}

bool coverage__update(struct coverage *coverage)
{
	enum connector_status status = CONNECTOR_EMPTY;
	struct task_change change;
	bool has_news = false;

	while (coverage__poll_fd(coverage) >= 0 &&
	       (status = process_connector__next(coverage->connector, &change)) !=
		       CONNECTOR_EMPTY) {
		coverage->overflowed |= status == CONNECTOR_OVERFLOWED;
		has_news |= status == CONNECTOR_CHANGE && follow(coverage, &change);
	}
	return has_news;
}

void coverage__set(struct coverage *coverage, pid_t pid, bool is_covered)
{
	if (coverage__poll_fd(coverage) < 0)
		return;

	const bool was_uncovered = id_map__get(&coverage->state_by_pid, pid) == UNCOVERED;

	coverage->found_late += was_uncovered && is_covered;
	if (is_covered || !was_uncovered)
		id_map__set(&coverage->state_by_pid, pid, is_covered ? COVERED : FORBIDDEN);
}

static uint64_t count_uncovered(const struct id_map *states)
{
	uint64_t count = 0;

	for (size_t i = 0; states->slots && i <= states->mask; i++)
		count += states->slots[i].value == UNCOVERED;
	return count;
}

struct error *coverage__gaps(struct coverage *coverage)
{
	if (!coverage->uids)
		return NULL;
	coverage__update(coverage);

	AUTO_FREE char *users = users__describe(coverage->uids);
	const uint64_t started = tasks_since_boot() - coverage->tasks_at_start;
	const uint64_t unseen = started - MIN(started, coverage->tasks_seen);
	const uint64_t missed = coverage->missed + count_uncovered(&coverage->state_by_pid);
	struct error *gaps = NULL;

	if (coverage->connector < 0 && unseen)
		gaps = error__new("missed up to %" PRIu64 " short processes of '%s': so many tasks "
				  "started on this machine, and the kernel does not tell us whose",
				  unseen, users);
	else if (!missed && coverage->found_late)
		gaps = error__new("missed the start of %" PRIu64 " processes of '%s'",
				  coverage->found_late, users);
	else if (missed)
		gaps = error__new("missed %s%" PRIu64
				  " processes of '%s', and the start of %" PRIu64 " more",
				  coverage->overflowed ? "at least " : "", missed, users,
				  coverage->found_late);
	return error__hint(gaps,
			   "they descend from no observed process: observe as root in the host's "
			   "pid namespace, or start them from a running shell of that user's");
}
