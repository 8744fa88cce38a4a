/* Prints "sched map": a row for each context switch, and a column for each CPU. */
#pragma once

#include "util/sched/map.h"
#include "util/system/cpu_map.h"

struct map_style {
	struct cpu_map highlighted_cpus;
	bool compact; /* a CPU gets its column with its first row */
	bool repeat_legends;
};

void sched_map__print(const struct sched_map *map, const struct map_style *style,
		      struct output *out);
