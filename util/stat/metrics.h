/* The figures derived from counts: CPUs utilized, rates, instructions per cycle, miss ratios. */
#pragma once

#include "util/base/intern.h"
#include "util/stat/counts.h"

enum { MOST_METRICS = 2 };

enum metric_style { METRIC_RATE, METRIC_RATIO, METRIC_PERCENT };

struct metric {
	enum metric_style style;
	double value;
	const char *unit;
};

/* Finds an event's partner: one that counts the same cgroup, levels and kind of core. */
struct metrics {
	struct intern_table keys;
	struct u32_vector row_by_key;
};

/* After the events were opened, since a fall-back changes their levels. */
void metrics__init(struct metrics *metrics, const struct count_layout *layout);
void metrics__deinit(struct metrics *metrics);

/* That of the first metric of an event that is divided by another in the list; or NULL. */
const char *metrics__unit(const struct metrics *metrics, const struct evsel *evsel);

/* Fills in the metrics of one cell, and returns how many there are. */
size_t metrics__derive(const struct metrics *metrics, const struct counts *counts, size_t unit,
		       size_t row, struct metric derived[MOST_METRICS]);
