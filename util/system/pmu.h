/*
 * The performance monitoring units that sysfs lists: their type numbers, their CPUs, the terms
 * that their events are made of, and the events that they name.
 */
#pragma once

#include "util/base/text.h"
#include "util/system/cpu_map.h"

/* Where the bits of a term such as "umask" go. */
struct pmu_format {
	char *name;
	unsigned int word; /* 0 for config, 1 for config1, up to 3 */
	uint64_t mask;
};

struct pmu_alias {
	char *name;
	char *terms; /* "event=0x3c,umask=0x1" */
	char *unit; /* or NULL */
	double scale;
	bool snapshot; /* a level, not a running count */
};

struct pmu {
	char *name;
	char *directory;
	uint32_t type;
	bool is_core; /* counts on the CPUs themselves, and takes the generic hardware events */
	bool has_cpus; /* its events open only on 'cpus' */
	struct cpu_map cpus;
	bool described; /* the two below have been read */
	VECTOR(struct pmu_format) formats;
	VECTOR(struct pmu_alias) aliases;
};

/* A zeroed table is empty. */
struct pmu_table {
	VECTOR(struct pmu) pmus; /* core PMUs first, then by name */
	size_t core_count; /* 0 in most virtual machines; above 1 on a hybrid processor */
};

/* Where sysfs is: $SYSFS_PATH, or /sys. */
const char *sysfs__root(void);

void pmu_table__init(struct pmu_table *table, const char *sysfs);
void pmu_table__deinit(struct pmu_table *table);
struct pmu *pmu_table__by_type(const struct pmu_table *table, uint32_t type);

/* Whether a typed name means this PMU: "uncore_imc_0", "uncore_imc", "imc", or a shell pattern. */
bool pmu__matches(const struct pmu *pmu, const char *name);
/* Reads the formats and aliases, once. The two look-ups call it, and ignore letter case. */
void pmu__describe(struct pmu *pmu);
const struct pmu_format *pmu__format(struct pmu *pmu, const char *name);
const struct pmu_alias *pmu__alias(struct pmu *pmu, const char *name);

/* Spreads a value over the format's bits. False if it has too many. */
bool pmu_format__store(const struct pmu_format *format, uint64_t value, uint64_t words[4]);
