/*
 * A progress bar on standard error, for tally__read(). It appears only if that is a terminal and
 * the work has gone on for a moment, and leaves no trace.
 */
#pragma once

#include "util/hist/tally.h"

struct progress {
	struct tally_observer observer;
	const char *title;
	FILE *terminal; /* NULL if there is nowhere to draw */
	uint64_t next_drawing;
	bool is_drawn;
};

/* Nothing is drawn for a quiet log. */
void progress__init(struct progress *progress, const char *title, const struct log *log);
/* Erases the bar. */
void progress__deinit(struct progress *progress);

/* Both are in bytes; 'total' is 0 if it is not known. */
void progress__update(struct progress *progress, uint64_t done, uint64_t total);

/* tally__read() under a bar, on the session's log. */
MUST_CHECK struct error *progress__read(struct tally *tally, const struct filter *filter);
