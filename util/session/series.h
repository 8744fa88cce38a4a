/*
 * Several recordings that are read as one: each boot of each host in turn, and its files in order
 * of time. A file that cannot be read is named in the log and skipped.
 */
#pragma once

#include "util/data/read/reader.h"
#include "util/resolve/time_ranges.h"

struct series_file {
	char *path;
	int fd; /* of an unfinished one, which its recorder may rename; otherwise -1 */
	bool is_being_written;
	uint64_t size, modified;
	struct wall_clock clock; /* never without a point, ... */
	bool clock_is_estimated; /* ... which may take its last sample to be as old as the file */
	struct time_span samples; /* zero if they are not known */
	struct time_span wall;
	uint32_t machine; /* a number for its host and boot id, in the order of their first files */
};

struct series {
	struct reader_options options;
	const struct log *log;
	VECTOR(struct series_file) files;
	size_t opened; /* how many of them have been */
	struct recording merged;
	uint32_t hosts;
	uint64_t size;
};

/* Looks at the files and directories, and fills in when they were recorded. */
MUST_CHECK struct error *series__new(const struct text_list *paths,
				     const struct reader_options *options, const struct log *log,
				     struct time_base *base, struct series **made);
void series__delete(struct series *series);

/* Keeps the files that the times may fall in, or else one, and describes them as one recording. */
MUST_CHECK struct error *series__choose(struct series *series, const struct time_ranges *times);

/* NULL after the last. The events of its recording are tied to the merged ones. */
struct reader *series__open_next(struct series *series);

static inline const struct series_file *series__last_opened(const struct series *series)
{
	return &series->files.items[series->opened - 1];
}

/* Whether one goes on where the other has left off, on a machine that kept running. */
bool series_file__continues(const struct series_file *file, const struct series_file *earlier);

/* Says so, if times of day had to be estimated. */
void series__warn_of_estimates(const struct series *series);
