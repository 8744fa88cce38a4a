/*
 * Where warnings and progress notes go. Library code never picks a stream: it is handed a log.
 * Every call writes whole lines, with control characters escaped, and is safe from any thread.
 */
#pragma once

#include "util/base/error.h"

#include <stdbool.h>
#include <stdio.h>

struct log {
	FILE *stream; /* NULL discards everything */
	int verbosity; /* the number of -v flags */
	bool quiet; /* -q: drop notes and warnings, keep errors */
	bool gives_no_notes;
	bool gives_no_advice; /* say only what was lost or damaged, with its remedy */
};

/* "warning: ..." and "hint: ..." */
PRINTF_LIKE(2) void log__warn(const struct log *log, const char *format, ...);
PRINTF_LIKE(2) void log__hint(const struct log *log, const char *format, ...);
/* A plain line; the second only with -v. */
PRINTF_LIKE(2) void log__note(const struct log *log, const char *format, ...);
PRINTF_LIKE(2) void log__verbose(const struct log *log, const char *format, ...);

/* Both print an error and its hint, delete it, and ignore NULL. */
void log__error(const struct log *log, struct error *error);
void log__warn_error(const struct log *log, struct error *error);
