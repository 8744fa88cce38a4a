/*
 * Writes a recording as a perf.data file or as a pipe-mode stream. What has been flushed can be
 * read at any moment: a file that is not finished has a data size of 0, and its features stand in
 * a preamble. After a failed write nothing more is written, and every flush reports that failure.
 */
#pragma once

#include "util/data/recording.h"

struct writer;

struct writer_options {
	int fd; /* stays the caller's; for a file, empty and seekable */
	const char *name; /* for messages: "standard output", or a quoted path */
	bool pipe;
	int compression_level; /* 0 is none */
};

struct writer_totals {
	uint64_t size; /* so far, with what is still buffered */
	uint64_t before_compression, after_compression;
};

/*
 * Buffers the header, from the events and feature sections of a recording. Records are compressed
 * from RECORD_FINISHED_INIT on; the recording then needs FEATURE_COMPRESSED.
 */
MUST_CHECK struct error *writer__new(const struct writer_options *options,
				     const struct recording *recording, struct writer **writer);
/* Flushes nothing. */
void writer__delete(struct writer *writer);
DEFINE_OWNED(writer)

/* Takes whole records. */
void writer__add(struct writer *writer, const void *records, size_t size);
void writer__end_init(struct writer *writer);
void writer__end_round(struct writer *writer);
MUST_CHECK struct error *writer__flush(struct writer *writer);
/* Flushes, and ends a file with the feature sections that the recording has by now. */
MUST_CHECK struct error *writer__finish(struct writer *writer, const struct recording *recording);

struct writer_totals writer__totals(const struct writer *writer);

/* The most that one compressed record expands to. */
enum { COMPRESSED_PIECE_SIZE = 60 * 1024 };
