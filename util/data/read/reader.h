/*
 * Reads a perf.data file or pipe, compressed or not, finished or not, and serves its records in
 * time order. It goes through windows of bytes, so memory stays bounded. A file may be read and
 * sorted on another thread, with the same result.
 *
 * A file that shrinks is an error. But if it holds copies of stacks, its windows are mapped, and
 * the error may come as SIGBUS.
 */
#pragma once

#include "util/base/log.h"
#include "util/data/record.h"

struct reader;
struct batch;

struct reader_options {
	const char *path; /* "-" is standard input */
	bool force; /* read a file that belongs to neither us nor root */
	bool file_order; /* do not sort by time */
	bool says_wait_first; /* READER_WAIT comes before each read that may block */
	const char *part; /* a file of bare records, to be read in place of those of 'path' */
	/* Read from 'fd' instead, which stays the caller's; 'path' only names it. */
	bool use_fd;
	int fd; /* with O_NONBLOCK, reader__next() says READER_WAIT instead of blocking */
};

enum reader_status { READER_RECORD, READER_WAIT, READER_END };

struct reader_totals {
	uint64_t bytes_read, bytes_in_all; /* of the data; the second is 0 in a pipe */
	uint64_t late_records; /* those that could not be put in time order */
	uint64_t ignored_samples;
	uint64_t cut_bytes; /* at the end of an unfinished recording: part of a record */
};

/*
 * Returns once the events and features are known: in a pipe, at the first sample, finished round or
 * RECORD_FINISHED_INIT. A damaged optional section is a warning in the log.
 */
MUST_CHECK struct error *reader__open(const struct reader_options *options, const struct log *log,
				      struct reader **opened);
void reader__delete(struct reader *reader);
DEFINE_OWNED(reader)

struct recording *reader__recording(const struct reader *reader);
/* Deletes the reader, but for its recording, which is to be released and freed. */
struct recording *reader__leave_recording(struct reader *reader);
/* For messages: the path in quotes, or "standard input". */
const char *reader__name(const struct reader *reader);
struct reader_totals reader__totals(const struct reader *reader);

/* 0 for a pipe. */
uint64_t reader__file_size(const struct reader *reader);

/* All before the first record is asked for. The event's other samples may then be left out. */
void reader__start_thread(struct reader *reader);
void reader__want_samples(struct reader *reader, const struct recorded_event *event, uint64_t first,
			  uint64_t last);

static inline void reader__ignore_samples(struct reader *reader, const struct recorded_event *event)
{
	reader__want_samples(reader, event, 1, 0);
}

/*
 * Every record comes out, the tool's own included; it is valid until the next call. Where the data
 * is damaged, all records before the damage come out first, and then the error.
 */
MUST_CHECK struct error *reader__next(struct reader *reader, const struct record **record,
				      enum reader_status *status);

/* The same in steps. The records at hand, which may be none, are valid until more are read. */
uint32_t reader__peek(const struct reader *reader, const struct record **records);
void reader__skip(struct reader *reader, uint32_t count);
bool reader__needs_more(const struct reader *reader);
MUST_CHECK struct error *reader__read_more(struct reader *reader, enum reader_status *status);
/* Whether more are needed, and reading them may change the recording. */
bool reader__will_describe(const struct reader *reader);
/*
 * Before more are read: keeps the bytes of all records so far until *held, which starts out NULL,
 * is passed in again.
 */
void reader__hold(struct reader *reader, struct batch **held);

/* Its bytes were last touched a round ago, and maybe by another core. */
static inline void record__prefetch(const struct record *record)
{
	prefetch(record->bytes);
	prefetch(record->bytes + record->size - 1);
	/* Of a long one, this takes in the registers and the top of the stack. */
	for (size_t at = CACHE_LINE_SIZE;
	     at + CACHE_LINE_SIZE < MIN(record->size, 7U * CACHE_LINE_SIZE); at += CACHE_LINE_SIZE)
		prefetch(record->bytes + at);
}
