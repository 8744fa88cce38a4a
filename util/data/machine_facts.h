/* Facts about the recorded machine that are rarely needed, and so decoded only on demand. */
#pragma once

#include "util/data/recording.h"
#include "util/system/cpu_map.h"

/* The name that the PMU of an attr's type had, to be freed; or NULL. */
char *recording__pmu_name(const struct recording *recording, uint32_t type);

/* One moment, read from the samples' clock and from the wall clock. */
struct clock_reference {
	uint32_t clock_id;
	uint64_t wall_time, sample_time; /* nanoseconds */
};

/* False if the recording has none, or a damaged one. */
bool recording__clock_reference(const struct recording *recording,
				struct clock_reference *reference);

/* Adds the CPUs of a RECORD_CPU_MAP or an EVENT_UPDATE_CPUS. True if it has -1, for any CPU. */
bool cursor__cpu_map(struct cursor *body, struct cpu_map *cpus);

/* What register 'number' of perf_regs.h is called on an architecture, which may be NULL. */
struct register_name {
	char text[16]; /* "unknown" if it has no name */
};

struct register_name register__name(const char *arch, unsigned int number);
