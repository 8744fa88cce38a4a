/*
 * Pairs the start of each wait with its end. An off-CPU sample is the start and has the stack; the
 * end is a PRIVATE_WAIT record with all that is known of it, or else the thread's next switch-in.
 * A wait that is open at the end of a file lasts until then.
 */
#pragma once

#include "util/base/names.h"
#include "util/session/held_samples.h"

struct sleeps {
	/* The caller sets these. */
	const struct recorded_event *event; /* the off-CPU one, or NULL */
	uint32_t traits;
	struct names *names;
	bool gives_runs; /* also samples that stand only for time on the CPU */

	VECTOR(struct sleeper) threads;
	struct id_map index_by_tid;
	uint64_t first_time;
	uint64_t broken; /* whose end was lost */
};

void sleeps__deinit(struct sleeps *sleeps);

/* Takes a sample of that event. */
void sleeps__begin(struct sleeps *sleeps, const struct record *record);
/* Takes any other record, and appends the waits that it ends. False if it is malformed. */
bool sleeps__add_record(struct sleeps *sleeps, const struct record *record,
			struct held_list *ended);
void sleeps__finish(struct sleeps *sleeps, uint64_t time, struct held_list *ended);
