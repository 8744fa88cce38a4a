/* What stat prints: a block of counts for each interval, and the result of a run or a series. */
#pragma once

#include "ui/stdio/stat/stat_line.h"
#include "util/stat/repeats.h"
#include "util/stat/run.h"

struct stat_printer {
	enum stat_format format;
	const char *separator; /* of CSV */
	bool no_big_numbers; /* otherwise the table groups digits as the locale does */
	bool hide_zeroes;
	bool metrics_only;
	bool repeats_cores; /* --percore-show-thread */
	bool clear_screen; /* before each interval */
	bool list_runs; /* --table */
	bool label_summary; /* CSV that follows intervals gets a first column too */
	const struct aggregation *aggregation;
	const char *subject; /* "'sleep 1'", or "process id '7'" */
	uint64_t intervals; /* printed so far */
};

/* The target's name in the heading, to be freed. 'argv' is needed for a workload only. */
char *stat_printer__describe(const struct target *target, char *const *argv);

void stat_printer__interval(struct stat_printer *printer, const struct counts *counts,
			    uint64_t time, struct output *out);
/* 'usage' is that of a single run's workload, or NULL. */
void stat_printer__result(const struct stat_printer *printer, const struct repeats *series,
			  const struct cpu_times *usage, struct output *out);
