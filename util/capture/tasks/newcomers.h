/*
 * For events on tasks: finds the threads of the target that have not inherited them, and opens them
 * there. A thread that is born meanwhile may end up with two sets; the records of one are dropped.
 */
#pragma once

#include "util/capture/rings/attachment.h"
#include "util/capture/tasks/coverage.h"
#include "util/data/record.h"

struct newcomers {
	struct attachment *attachment;
	struct id_map state_by_tid;
	uint64_t first_late_id; /* the kernel's ids rise, so this tells those of added threads */
	bool has_late_ids;
	struct id_map id_by_thread_slot;
	uint64_t last_id, last_time; /* of a sample */
	bool warned;
	struct coverage coverage; /* for the threads of users */
};

void newcomers__init(struct newcomers *newcomers, struct attachment *attachment);
void newcomers__deinit(struct newcomers *newcomers);

/* Show it each fork and exit as it arrives. */
void newcomers__note(struct newcomers *newcomers, const struct record *record);

/*
 * A scan has two steps. Between them, all side-band records so far must be shown to it, so that it
 * knows which of the listed threads have inherited the events.
 */
void newcomers__list(struct newcomers *newcomers, struct thread_map *listed);
void newcomers__attach(struct newcomers *newcomers, const struct thread_map *listed,
		       struct thread_map *attached);

/* Whether a thread's records for this slot come under another id already. */
bool newcomers__is_duplicate(struct newcomers *newcomers, const struct record *record,
			     uint32_t slot, uint64_t id);
/* Forgets those choices, as tids are reused. Either of two duplicates will do as well. */
void newcomers__forget_duplicates(struct newcomers *newcomers);
