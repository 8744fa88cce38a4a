/* "perf stat record": the counts of each CPU, or of the whole target, as a perf.data file. */
#pragma once

#include "util/capture/output/output_file.h"
#include "util/data/write/writer.h"
#include "util/stat/counts.h"

struct run_settings;

/* Starts out with 'output' set, and its file initialized. */
struct count_writer {
	struct output_settings output;
	struct output_file file;
	struct recording recording;
	struct writer *writer;
	struct cpu_map cpus; /* empty if tasks are counted */
	VECTOR(struct event_sums) events; /* by index in the evlist */
};

void count_writer__deinit(struct count_writer *writer);

/* Once the events are open. */
MUST_CHECK struct error *count_writer__begin(struct count_writer *writer,
					     const struct run_settings *settings, pid_t workload);
/* What was counted since the last round. 'writer' may be NULL. */
void count_writer__add(struct count_writer *writer, uint32_t event, int cpu, struct reading step);
MUST_CHECK struct error *count_writer__end_round(struct count_writer *writer, enum stat_round kind,
						 uint64_t time);
MUST_CHECK struct error *count_writer__finish(struct count_writer *writer);
