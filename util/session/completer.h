/*
 * Turns sample records into whole samples. Most are whole as they come. One with PERF_SAMPLE_READ
 * stands for a sample of each counter, weighed by its growth; an off-CPU sample is weighed by the
 * time until its thread runs again; and a deferred callchain gets its user half from a later
 * record.
 */
#pragma once

#include "util/base/intern.h"
#include "util/session/sleeps.h"

struct completer {
	const struct recording *recording;
	const struct recorded_event *off_cpu_event; /* or NULL */

	/* The current sample, valid until the next call of any function below. */
	struct sample sample;
	struct record record; /* its event is the sample's */

	uint64_t next_counter;
	struct intern_table counter_keys;
	struct u64_vector counter_values;

	struct sleeps sleeps;
	struct held_samples callchains;
	struct held_list ready;
	struct held_list spent; /* the samples that came out lead into these: take them over */
	uint64_t latest_time; /* of the records other than samples */

	uint64_t unfinished_callchains;
};

enum completion {
	COMPLETION_WHOLE, /* it is the current sample */
	COMPLETION_LATER, /* it is held until another record completes it */
	COMPLETION_EMPTY, /* none of its counters moved */
	COMPLETION_MALFORMED,
};

/* Or NULL. */
const struct recorded_event *recording__off_cpu_event(const struct recording *recording);

void completer__init(struct completer *completer, const struct recording *recording,
		     struct names *names, bool gives_runs);
void completer__deinit(struct completer *completer);

/* Whether a sample record whose event is known has its fixed fields, and is whole as it comes. */
bool completer__can_skip(const struct completer *completer, const struct record *record);
/* Takes any sample record whose event is known. It may leave more for completer__next(). */
enum completion completer__add_sample(struct completer *completer, const struct record *record);
/* Shows it any other record. False if that is malformed. */
bool completer__add_record(struct completer *completer, const struct record *record);
/* There are no more records: a sleep that is still open ends with the recording. */
void completer__finish(struct completer *completer, uint64_t last_sample_time);

/* Makes the next completed sample the current one; false if there is none. */
bool completer__next(struct completer *completer);
