/*
 * What the running kernel knows of perf_event_attr, beyond what Linux 4.18 does. Distributions
 * backport these, so the kernel is asked, once for each, and its release is never looked at.
 */
#pragma once

#include "util/event/evsel.h"

enum kernel_feature {
	KERNEL_KSYMBOLS,
	KERNEL_CGROUP_SAMPLES,
	KERNEL_BRANCH_INDEX,
	KERNEL_PAGE_SIZES,
	KERNEL_BUILD_IDS,
	KERNEL_WEIGHT_STRUCT,
	KERNEL_LOST_COUNTS,
	KERNEL_BRANCH_PRIVILEGE,
	KERNEL_BRANCH_COUNTERS,
	KERNEL_FEATURE_COUNT,
};

/* True also where events are forbidden altogether: opening one then says so. */
bool kernel__has(enum kernel_feature feature);

/*
 * Takes out of an event what the kernel lacks and we can do without, so that any later refusal is
 * the PMU's. Fails, naming the option and the release that it needs, if the user asked for it.
 */
MUST_CHECK struct error *evsel__fit_to_kernel(struct evsel *evsel);
