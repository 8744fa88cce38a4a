/* How a target is observed: by events on its tasks, or by events on CPUs and a filter. */
#pragma once

#include "util/capture/bpf/python_probe.h"
#include "util/capture/bpf/wait_probe.h"
#include "util/capture/recorder.h"
#include "util/system/privilege.h"

/* Whose records are written, of all that the events yield. */
enum selection { SELECT_ALL, SELECT_TASKS, SELECT_USERS };

struct capture_plan {
	struct recorder_job job;
	struct permissions permissions;
	struct cpu_map online;

	bool per_cpu;
	enum selection selection;
	enum uid_method uid_method; /* for SELECT_USERS; never UID_METHOD_AUTO then */
	int uid_program; /* or -1 */
	struct thread_map threads; /* to open the events on, unless they are per CPU */
	bool finds_newcomers; /* more threads may be added later */
	bool tracks_uids; /* to select by them, or to write them */
	bool use_clock;
	clockid_t clock;

	/* Set by sampling__configure(). */
	VECTOR(struct call_graph) call_graphs; /* of each event */
	bool data_mappings;
	bool reads_runtimes;
	uint64_t python_seed;
	struct python_probe *python_probe; /* or NULL */
	struct wait_probe *wait_probe; /* or NULL */
	struct call_probe *call_probe; /* that of the settings, or a gate of our own; or NULL */
};

MUST_CHECK struct error *capture_plan__init(struct capture_plan *plan,
					    const struct recorder_job *job);
void capture_plan__deinit(struct capture_plan *plan);

/* "cannot WHAT without ...", with a remedy for that and for the rest of the plan. */
MAKES_ERROR struct error *capture_plan__refuse(const struct capture_plan *plan, const char *what,
					       enum paranoid_level level);

static inline const struct sampling_settings *
capture_plan__sampling(const struct capture_plan *plan)
{
	return &plan->job.settings->sampling;
}

/* Without BPF: see util/capture/waits/onlooker.h. */
static inline bool capture_plan__looks_at_waits(const struct capture_plan *plan)
{
	return capture_plan__sampling(plan)->off_cpu && !plan->wait_probe;
}

/* Then the onlooker's are the only stacks that waits have. */
static inline bool capture_plan__cannot_sample_waits(const struct capture_plan *plan)
{
	return capture_plan__looks_at_waits(plan) && !permissions__allow_kernel(&plan->permissions);
}

static inline bool capture_plan__records_switches(const struct capture_plan *plan)
{
	const struct sampling_settings *sampling = capture_plan__sampling(plan);

	return sampling->switch_events || sampling->latency || capture_plan__looks_at_waits(plan);
}

static inline bool capture_plan__is_off_cpu_event(const struct capture_plan *plan,
						  const struct evsel *evsel)
{
	return capture_plan__sampling(plan)->off_cpu &&
	       strcmp(evsel->name, OFF_CPU_EVENT_NAME) == 0;
}

/* The kernel enables the events, at the workload's exec. */
static inline bool capture_plan__starts_at_exec(const struct capture_plan *plan)
{
	return plan->job.target->kind == TARGET_WORKLOAD && !plan->job.settings->start_disabled;
}
