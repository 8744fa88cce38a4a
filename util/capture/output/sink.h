/*
 * The last stage of the recorder: takes the records to be written, in time order, adds the identity
 * of each mapped file, unwinds stacks if asked, and writes one file after another. While no file
 * has begun, records are discarded.
 */
#pragma once

#include "util/capture/output/finisher.h"
#include "util/capture/output/stack_rewriter.h"
#include "util/capture/output/synthesis.h"
#include "util/capture/output/timekeeper.h"

struct sink {
	const struct capture_plan *plan;
	struct recording *recording;
	struct output_file file;
	struct finisher finisher;
	struct timekeeper time;
	struct binaries *binaries;
	struct stack_rewriter *rewriter; /* or NULL */
	struct runtimes *runtimes; /* or NULL */
	struct synthesis notices; /* the traits and caveats that every file must hold */
	struct output identities, jit_identities, functions;
	bool warned_of_kernel, warned_of_runtimes;

	/* Of the current file, or else of the last. */
	struct writer *writer; /* NULL while there is none */
	uint64_t file_samples, header_size;
	uint64_t file_bytes, description_bytes; /* before compression; the latter made up by us */
	uint64_t first_sample_time, last_sample_time, latest_time;
	unsigned int rounds_owed;

	struct recorder_totals totals;
	uint64_t file_lost_records, file_lost_samples; /* by the two kinds of record */
	uint64_t size_of_earlier_files; /* when they ended */
	uint64_t complete_until; /* all records up to this time have come */
	uint64_t last_file_end;
	uint32_t files_begun;
	bool is_full; /* --max-size is reached, and no more samples are taken */
};

/* Adds the feature sections to a recording that has its events. Touches no file. */
MUST_CHECK struct error *sink__init(struct sink *sink, const struct capture_plan *plan,
				    struct recording *recording);
/* Accepts a zeroed sink. */
void sink__deinit(struct sink *sink);

/* The output file is open. What is added next describes the start, until sink__end_opening(). */
MUST_CHECK struct error *sink__begin_file(struct sink *sink);
MUST_CHECK struct error *sink__end_opening(struct sink *sink);
/* Writes out what was added, for a reader to have in full after the next round. */
MUST_CHECK struct error *sink__end_round(struct sink *sink);
/* Hands the file to the finisher, and leaves the output file closed. */
MUST_CHECK struct error *sink__end_file(struct sink *sink, bool is_last);
/* Call it every second. */
void sink__check_clock(struct sink *sink);

void sink__add(struct sink *sink, const struct record *record);
/* Adds the records of a synthesis, and empties it. */
void sink__add_synthesized(struct sink *sink, struct synthesis *synthesis);

/* Both hold for this file and all later ones. The caveat is also a warning in the log. */
void sink__add_traits(struct sink *sink, uint32_t traits);
void sink__add_caveat(struct sink *sink, const char *warning, const char *hint);
/* If that topic is only on by default, it is kept for the readers who ask about it. */
void sink__add_caveat_about(struct sink *sink, uint32_t topic, const char *warning,
			    const char *hint);
/* Before a file ends: says when the events were on, from a time of the samples' clock on. */
void sink__write_enabled_spans(struct sink *sink, uint64_t since);
/* The same for an error with a hint, which it deletes. Ignores NULL. */
void sink__add_warning(struct sink *sink, struct error *warning);

/* Of all files; and of the current one, less what describes processes and files. */
uint64_t sink__total_size(const struct sink *sink);
uint64_t sink__recorded_size(const struct sink *sink);
