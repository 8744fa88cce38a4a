/* report --stats: how many records of each type, and how many samples of each event. */
#pragma once

#include "util/session/session.h"

/*
 * Reads the session to its end, prints the counts and concludes the session. It needs neither
 * frames nor time order. Where the data is damaged it prints what came before, and then fails.
 */
MUST_CHECK struct error *stats__print(struct session *session, bool skip_empty, struct output *out);

struct event_counts {
	uint64_t samples, lost_samples, filtered_samples;
};

/* The counts themselves, for a view that reads the session for another purpose. Start zeroed. */
struct record_counts {
	uint64_t by_type[RECORD_LAST_KNOWN_TYPE + 1];
	uint64_t unknown;
	VECTOR(struct event_counts) by_event;
};

void record_counts__deinit(struct record_counts *counts);
void record_counts__add_record(struct record_counts *counts, const struct record *record);
void record_counts__add_sample(struct record_counts *counts, const struct recorded_event *event);
void record_counts__print(struct record_counts *counts, struct session *session, bool skip_empty,
			  struct output *out);
