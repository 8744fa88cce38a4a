/* One event: what was asked for, its perf_event_attr and, once it is open, its descriptors. */
#pragma once

#include "util/base/vector.h"
#include "util/data/generic_event.h"
#include "util/system/cpu_map.h"
#include "util/system/thread_map.h"

#include <linux/perf_event.h>

enum { HIGHEST_PRECISION = 3 }; /* of perf_event_attr.precise_ip */

/* The settings that were written between an event's slashes, as in cycles/period=1000/. */
enum event_term {
	EVENT_TERM_PERIOD = 1 << 0,
	EVENT_TERM_FREQUENCY = 1 << 1,
	EVENT_TERM_TIME = 1 << 2,
	EVENT_TERM_CALL_GRAPH = 1 << 3,
	EVENT_TERM_STACK_SIZE = 1 << 4,
	EVENT_TERM_MAX_STACK = 1 << 5,
	EVENT_TERM_INHERIT = 1 << 6,
	EVENT_TERM_OVERWRITE = 1 << 7,
	EVENT_TERM_BRANCH_TYPE = 1 << 8,
};

struct event_terms {
	unsigned int given; /* enum event_term; the other members count only if their bit is set */
	uint64_t period;
	uint64_t frequency;
	uint64_t stack_size;
	uint64_t max_stack;
	char *call_graph; /* "fp", "dwarf", "lbr" or "no" */
	char *branch_type; /* as for --branch-filter, or "no" */
	bool time;
	bool inherit;
	bool overwrite;
};

struct event_descriptor {
	int fd;
	int cpu; /* -1: wherever the thread runs */
	struct thread_id thread; /* -1 and -1: whatever runs on the CPU */
	uint64_t id; /* as in PERF_SAMPLE_ID */
};

struct evsel {
	struct perf_event_attr attr;
	uint64_t config3; /* follows the attr in kernels from 6.3 */
	char *name; /* as shown and recorded; a fall-back changes it */
	char *family_name; /* as typed, for all the PMUs that it stands for; NULL without a PMU */
	uint32_t index; /* in its evlist */
	uint32_t origin; /* shared by the events that one typed name expanded to */
	struct evsel *leader; /* itself, unless it is a later member of a group */
	uint32_t group_size; /* for a leader, itself included; otherwise 1 */
	char *group_name; /* for the leader of a {group}, "" if it has none; otherwise NULL */

	struct event_terms terms;
	bool levels_given; /* by :u, :k or :h, so no fall-back or --all-user changes them */
	bool guest_given; /* by :G or :H */
	bool most_precise; /* :P */
	bool sample_read; /* :S */
	bool weak_group; /* :W */
	bool needs_leader; /* its PMU takes it only in its group */
	bool switches_output; /* its samples are not written, but begin a new file */
	bool shares_core; /* the term percore: stat sums it over the threads of a core */
	bool is_hidden; /* stat counts it for its own use */
	enum tool_event tool;
	char *tracepoint; /* "subsystem:name", or NULL */
	char *filter; /* or NULL */
	bool excludes_self; /* --exclude-perf; the filter covers our first thread only */
	char *cgroup; /* as typed, or NULL */

	char *pmu_name; /* or NULL */
	bool has_cpus; /* it opens only on 'cpus' */
	bool is_hybrid; /* those are one of several kinds of core */
	bool timer_skips_idle; /* if it is, or falls back to, a software clock */
	bool needs_cpu; /* also on a task, it is opened for each CPU */
	/* A probe's file or kernel function, or the symbol that a breakpoint is yet to be put at.
	 */
	char *subject;
	bool is_probe, takes_symbols_size;
	/*
	 * It is opened on CPUs whatever the target, and BPF chooses the tasks. A probe cannot be
	 * inherited: the kernel would look for its subject in the memory of whoever forks.
	 */
	bool is_cpu_wide;
	bool is_uncore; /* it counts for a part of the machine, never for a task */
	struct cpu_map cpus;
	const struct generic_event *same_as; /* for a name from sysfs such as "instructions" */
	char *unit; /* or NULL */
	double scale;
	bool snapshot;

	bool unsupported; /* see open_options.keep_unsupported */
	VECTOR(struct event_descriptor) descriptors; /* by thread, then CPU; later threads last */
};

struct evsel *evsel__new(const struct perf_event_attr *attr, const char *name);
/* A copy that is not open and is its own leader. */
struct evsel *evsel__clone(const struct evsel *evsel);
void evsel__delete(struct evsel *evsel);
DEFINE_OWNED(evsel)

/* Closes the descriptors from an index on. */
void evsel__close_from(struct evsel *evsel, size_t first);
/* Starts or stops counting. */
MUST_CHECK struct error *evsel__switch(const struct evsel *evsel, bool on);

/*
 * Lets the event's own period, freq, time, max-stack, inherit and overwrite terms override what the
 * command has put in the attr. The call-graph, stack-size and branch_type terms are the caller's.
 */
void evsel__apply_terms(struct evsel *evsel);
/* Narrows the event's filter: both the old one and this must hold. */
void evsel__add_filter(struct evsel *evsel, const char *filter);

static inline bool evsel__is(const struct evsel *evsel, uint32_t type, uint64_t config)
{
	/* On a hybrid processor, the top half of a generic event's config names the PMU. */
	const uint64_t mask = type == PERF_TYPE_SOFTWARE ? UINT64_MAX : UINT32_MAX;

	if (evsel->same_as)
		return evsel->same_as->type == type && evsel->same_as->config == config;
	return !evsel->tool && evsel->attr.type == type && (evsel->attr.config & mask) == config;
}

/* Whether it is something that happens, rather than something that is counted up. */
static inline bool evsel__is_traced(const struct evsel *evsel)
{
	return evsel->attr.type == PERF_TYPE_TRACEPOINT || evsel->is_cpu_wide;
}

static inline bool evsel__ignores_threads(const struct evsel *evsel)
{
	return evsel->is_uncore || evsel->is_cpu_wide;
}

static inline bool evsel__is_clock(const struct evsel *evsel)
{
	return evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK) ||
	       evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
}

/* What its counts are shown in: "msec", "Joules" or "". */
static inline const char *evsel__shown_unit(const struct evsel *evsel)
{
	return evsel->unit ?: evsel__is_clock(evsel) ? "msec" : evsel->tool ? "ns" : "";
}

static inline double evsel__shown_scale(const struct evsel *evsel)
{
	return evsel__is_clock(evsel) ? 1.0 / NSEC_PER_MSEC : evsel->scale;
}

/* The bare system call, close-on-exec: a descriptor, or -1 and errno. */
int perf_event_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd,
		    unsigned long flags);
