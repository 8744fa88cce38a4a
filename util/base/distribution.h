/* The count, sum, extremes, spread and percentiles of durations, in bounded memory. A zeroed one is
 * empty. */
#pragma once

#include "util/base/vector.h"

/* Several values that share a bucket of buckets.h, unless no percentile will be asked for. */
struct moments {
	uint64_t count, total, least, most;
	double squares;
};

struct key_count {
	uint32_t key;
	uint64_t count;
};

/* Counts by a small key, in its order. */
DEFINE_VECTOR(key_counts, struct key_count);

void key_counts__add(struct key_counts *counts, uint32_t key, uint64_t count);

struct distribution {
	struct moments all;
	struct key_counts buckets;
};

void distribution__deinit(struct distribution *distribution);
void distribution__add(struct distribution *distribution, struct moments values,
		       bool with_percentiles);
/* Within 2% of the least value that so many percent do not exceed. */
uint64_t distribution__percentile(const struct distribution *distribution, unsigned int percent);
/* The standard error of the mean, as a fraction of it. */
double distribution__relative_error(const struct distribution *distribution);

static inline struct moments moments__of(uint64_t value)
{
	return (struct moments){ 1, value, value, value, (double)value * (double)value };
}
