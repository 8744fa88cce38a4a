/*
 * A progress bar on a log's stream. It appears only if that is a terminal and the work has gone on
 * for a moment, and leaves no trace.
 */
#pragma once

#include "util/base/log.h"

#include <stdint.h>

struct progress {
	const char *title;
	FILE *terminal; /* NULL if there is nowhere to draw */
	uint64_t next_drawing;
	bool is_drawn;
};

/* Nothing is drawn for a quiet log. */
void progress__init(struct progress *progress, const char *title, const struct log *log);
/* Erases the bar. */
void progress__deinit(struct progress *progress);

/* With a 'total' of 0, for one that is not known, 'done' is shown as bytes. */
void progress__update(struct progress *progress, uint64_t done, uint64_t total);
