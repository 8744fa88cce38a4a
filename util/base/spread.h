/* A running mean and variance, by Welford's method. A zeroed spread has no values. */
#pragma once

#include <stdint.h>

struct spread {
	uint64_t count;
	double mean;
	double squares;
};

void spread__add(struct spread *spread, double value);
/* The standard error of the mean, and that as a percentage of the mean. */
double spread__error(const struct spread *spread);
double spread__percent(const struct spread *spread);
