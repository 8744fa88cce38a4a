/*
 * Why the kernel refused, and the one fix that applies. Every command words its failures here.
 * These functions look only at what they are given, and each error's code is the errno.
 */
#pragma once

#include "util/event/evsel.h"
#include "util/system/privilege.h"

struct failed_open {
	const struct evsel *evsel;
	int code; /* errno */
	pid_t tid; /* -1 for a whole CPU or a cgroup */
	int cpu;
	bool thread_is_forbidden; /* the same event opens on our own thread */
	bool opens_only_alone; /* and not in its group */
	bool call_is_filtered; /* the system call never reaches the kernel's own checks */
	bool has_core_pmu;
	bool samples_tracepoints; /* it or another event of its list */
	uint64_t max_sample_rate;
	uint64_t descriptors_needed;
	uint64_t descriptor_limit;
};

MAKES_ERROR struct error *diagnose_open(const struct failed_open *failure,
					const struct permissions *permissions);
MAKES_ERROR struct error *diagnose_descriptors(uint64_t needed, uint64_t limit);
/* A ring could not be mapped. 'wanted' is the bytes of all rings; see limits__lockable_bytes(). */
MAKES_ERROR struct error *diagnose_ring(int code, uint64_t wanted, uint64_t lockable);
/* NULL if /proc/kallsyms shows addresses to this process. */
MUST_CHECK struct error *diagnose_kernel_symbols(const struct permissions *permissions);
