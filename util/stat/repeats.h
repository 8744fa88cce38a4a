/* Repeated runs: their mean, and how far it can be trusted. */
#pragma once

#include "util/base/spread.h"
#include "util/stat/counts.h"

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
