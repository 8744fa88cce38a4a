/*
 * Finishes output files on a thread of its own, one after another: embeds their symbols, writes
 * their closing sections, names them, and removes the oldest. Use it from one thread.
 */
#pragma once

#include "util/capture/binaries/binaries.h"
#include "util/capture/output/history.h"
#include "util/capture/output/output_file.h"
#include "util/capture/recorder.h"
#include "util/data/write/writer.h"

/* A file or a stream that gets no more samples. */
struct ended_file {
	struct retired_file file;
	struct writer *writer;
	bool is_stream;
	struct recording closing; /* its feature sections so far */
	struct leftovers leftovers;
	uint64_t end_time;
};

struct finisher {
	const struct output_settings *settings;
	const struct log *log;
	struct work_queue queue;
	VECTOR(struct finishing *) pending; /* in order */
	struct history history; /* its thread's */

	/* Of the last file that was collected. */
	struct writer_totals totals;
	char *path;
	uint64_t closing_bytes; /* that all have grown by, here */
};

void finisher__init(struct finisher *finisher, const struct output_file *output,
		    const struct log *log);
/* Waits for all that is left. */
void finisher__deinit(struct finisher *finisher);

/* Takes over all of it. */
void finisher__add(struct finisher *finisher, const struct ended_file *file);
/* Finishes the hidden files that no recorder has, and applies --keep. */
void finisher__tidy(struct finisher *finisher, bool recovers);

/* Takes note of what is done; with 'waits', of all. Gives the first failure. */
MUST_CHECK struct error *finisher__collect(struct finisher *finisher, bool waits);
/* Whether so many files wait that the current one should go on for now. */
bool finisher__is_behind(const struct finisher *finisher);
