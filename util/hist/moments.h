/*
 * When the samples of each entry of a tally were taken. Memory is bounded by the number of entries:
 * once the moments are too many, those of one entry within a tick are merged, and ticks grow.
 */
#pragma once

#include "util/base/vector.h"

struct moment {
	uint64_t time; /* a wait's end; among several recordings, by the wall clock */
	uint64_t period;
	uint32_t entry;
	uint32_t count; /* of samples, or of the waits that it stands for */
};

/* A zeroed list is empty. */
struct moments {
	VECTOR(struct moment) all; /* in order of arrival */
	uint32_t tick_bits; /* a tick is so many bits of nanoseconds; 0 until any were merged */
};

/* Leaves at most 'spare' more moments than there are entries. */
void moments__thin(struct moments *moments, size_t entries, size_t spare);
