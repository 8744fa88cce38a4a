/* When the events were on, within --time. It is what turns a time of work into a number of CPUs. */
#pragma once

#include "util/resolve/time_ranges.h"

/* Starts out zeroed. */
struct observed_time {
	struct time_spans of_file; /* as the file in hand has told them */
	struct time_spans all; /* on the clock of the attribute 'time' */
	bool is_merged;
};

void observed_time__deinit(struct observed_time *observed);

/* Takes a PRIVATE_ENABLED record. False if it is malformed. */
bool observed_time__decode(struct observed_time *observed, struct cursor payload);
/* A file without any was observed while it was 'sampled'. 'clock' is NULL outside a series. */
void observed_time__end_file(struct observed_time *observed, struct time_span sampled,
			     const struct time_ranges *wanted, const struct wall_clock *clock);

/* In nanoseconds. A moment that several machines observed counts once. */
uint64_t observed_time__between(struct observed_time *observed, uint64_t start, uint64_t end);
