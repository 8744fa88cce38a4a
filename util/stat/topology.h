/* Where each CPU lies in the machine: this one, or that of a recording. */
#pragma once

#include "util/data/recording.h"
#include "util/system/cpu_map.h"

/* A level that the architecture lacks is 0. */
struct cpu_place {
	int32_t socket, die, cluster, core, node;
	int32_t cache_level, cache; /* the first CPU that shares it */
};

DEFINE_VECTOR(topology, struct cpu_place); /* by CPU */

/* From below the directory 'sysfs'. A 'cache_level' of 0 is the last. */
void topology__read(struct topology *topology, const struct cpu_map *cpus, const char *sysfs,
		    int32_t cache_level);
/* Without clusters and caches. False if the recording does not tell. */
bool topology__decode(struct topology *topology, const struct recording *recording);
