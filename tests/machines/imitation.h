/*
 * Linked into a second perf, this makes the machine answer as another would. The variable
 * PERF_MACHINE names a processor of processors.c and a kernel of kernels.c, as in "zen 5.4".
 *
 * What both accept is opened as a clock, so a count is nanoseconds. The first kind of core is CPU 0
 * and the second CPU 1. Each hardware event that opens is logged to the file in PERF_MACHINE_LOG.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RELEASE(major, minor) ((major)*100 + (minor))

struct kernel {
	const char *name;
	int release;
	/* The first number or bit that it does not know; 0 for none. */
	uint32_t system_calls, flags, sample_bits, branch_bits, read_bits;
};

struct core_pmu {
	const char *name;
	uint32_t type;
	uint32_t counters;
	const char *events; /* lines of "name terms" */
};

/* An event that is open, or about to be. */
struct event {
	struct perf_event_attr attr;
	bool is_on_task;
	const struct core_pmu *pmu; /* NULL for a software event */
	const struct event *leader; /* itself, if it has none */
	uint32_t counters_in_use; /* by the group that it leads */
	bool has_mem_loads_aux; /* likewise */
};

struct processor {
	const char *name;
	int since; /* the first release that drives it */
	const char *before; /* what older ones take it for; NULL if it then has no PMU */
	int extended_types_since; /* 0 if it has one kind of core */
	struct core_pmu pmus[2];
	int (*refusal)(const struct event *event, const struct kernel *kernel); /* errno, or 0 */
};

/* Both end the program if there is no such one. */
const struct kernel *kernel__find(const char *name);
const struct processor *processor__find(const char *name, const struct kernel *kernel);

/* The errno of what the kernel refuses whatever the PMU, or 0. */
int kernel__refusal(const struct kernel *kernel, const struct perf_event_attr *attr);
/* From now on, the system calls that it lacks fail with ENOSYS. */
void kernel__hide_newer_calls(const struct kernel *kernel);
