/* The BPF program that times a target's calls, and that keeps probes on all CPUs to that target. */
#pragma once

#include "util/base/distribution.h"
#include "util/capture/bpf/call_records.h"
#include "util/event/evlist.h"
#include "util/event/target.h"

struct call_probe;

/*
 * Completes the settings for a resolved target. 'excluded' are pids. With zeroed settings, it only
 * gates. Nothing is traced until it is switched on.
 */
MUST_CHECK struct error *call_probe__load(struct call_settings *settings,
					  const struct target *target,
					  const struct u32_vector *excluded, bool times_functions,
					  struct call_probe **made);
void call_probe__delete(struct call_probe *probe);
DEFINE_OWNED(call_probe)

/* Loads one that only gates, if the events need that; and otherwise leaves it NULL. */
MUST_CHECK struct error *call_probe__load_gate(const struct evlist *evlist,
					       const struct target *target, bool inherits,
					       struct call_probe **made);
/* For each descriptor of a probe, before it is enabled. */
MUST_CHECK struct error *call_probe__gate(const struct call_probe *probe, int event_fd);

/* The subject is a file, or else a kernel function. */
MUST_CHECK struct error *call_probe__time_function(struct call_probe *probe, uint32_t number,
						   enum probe_place place, const char *subject,
						   uint64_t offset);
/* The event of its samples, which is yet to be opened. */
struct evsel *call_probe__new_event(void);
/* That event's descriptors, and those of probe_output.h. */
void call_probe__set_output(const struct call_probe *probe, bool is_for_samples, int cpu,
			    int event_fd);

/* Of a target that is tasks: a workload's pid, or else 0. */
void call_probe__adopt(const struct call_probe *probe, pid_t workload);
void call_probe__switch(const struct call_probe *probe, bool is_on);

struct call_sum {
	struct sum_key key;
	struct moments durations;
};

DEFINE_VECTOR(call_sums, struct call_sum);

/* Takes the sums from before the last call, which nothing adds to any more; or all, once it is off.
 */
void call_probe__take_sums(const struct call_probe *probe, bool takes_all, struct call_sums *sums);
uint64_t call_probe__open_functions(const struct call_probe *probe);
