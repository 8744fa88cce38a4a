/* An evlist that is open for counting, and what each of its descriptors read last. */
#pragma once

#include "util/event/open.h"
#include "util/stat/aggregation.h"
#include "util/stat/count_writer.h"
#include "util/stat/user_counter.h"

DEFINE_VECTOR(reading_vector, struct reading);

/* Starts out with the first five members set. */
struct counters {
	struct evlist *evlist;
	struct aggregation *aggregation;
	bool inherit;
	bool scale;
	struct count_writer *writer; /* or NULL */
	VECTOR(struct reading_vector) previous; /* by event, then descriptor */
	struct user_counter *by_user; /* or NULL; picks some users' part out of per-CPU counts */
};

/* Closes the events. */
void counters__deinit(struct counters *counters);

/* They start disabled; with 'on_exec', those of threads start by themselves at the next exec. */
MUST_CHECK struct error *counters__open(struct counters *counters, struct open_options options,
					bool on_exec);
/* Starts those that 'on_exec' does not. */
MUST_CHECK struct error *counters__enable_on_cpus(const struct counters *counters);
/* Adds what has been counted since the last call. */
MUST_CHECK struct error *counters__collect(struct counters *counters, struct counts *counts);

/*
 * Moves the counting to other threads: opens the events on them, switches over, collects the last
 * of the old descriptors and closes those. The old ones carry on if the new cannot be opened.
 */
MUST_CHECK struct error *counters__move(struct counters *counters, struct open_options options,
					bool enabled, struct counts *counts);
