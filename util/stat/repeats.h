/* Repeated runs: their mean, and how far it can be trusted. */
#pragma once

#include "util/stat/counts.h"

/* A running mean and variance, by Welford's method. A zeroed spread has no values. */
struct spread {
	uint64_t count;
	double mean;
	double squares;
};

void spread__add(struct spread *spread, double value);
/* The standard error of the mean, and that as a percentage of the mean. */
double spread__error(const struct spread *spread);
double spread__percent(const struct spread *spread);

/* Starts out as { .sum = { layout } }. */
struct repeats {
	struct counts sum;
	VECTOR(struct spread) values; /* like sum.cells */
	struct spread elapsed;
	struct u64_vector times; /* of each run */
};

void repeats__deinit(struct repeats *series);
void repeats__add(struct repeats *series, const struct counts *run);
/* Replaces 'mean' with the average run, and the spread of each cell. */
void repeats__average(const struct repeats *series, struct counts *mean);
