/* "perf stat report": the counts of a recording, round by round. */
#pragma once

#include "util/data/read/reader.h"
#include "util/stat/aggregation.h"
#include "util/stat/counts.h"

/* Starts out with the first two members set. */
struct count_reader {
	struct reader *reader;
	enum aggregation_mode mode; /* AGGREGATE_ALL takes that of the recording */

	struct evlist evlist;
	struct count_layout layout;
	struct aggregation aggregation; /* has units once the first count was read */
	struct cpu_map cpus;
	bool has_intervals, no_scale;
	struct id_map index_by_source;
	VECTOR(struct reading) previous;
	uint64_t time; /* at which the last round ended */
};

MUST_CHECK struct error *count_reader__begin(struct count_reader *counts);
void count_reader__deinit(struct count_reader *counts);

/* Replaces 'round', whose layout is the reader's. *has_more is false if there was none. */
MUST_CHECK struct error *count_reader__next(struct count_reader *counts, struct counts *round,
					    bool *has_more);
