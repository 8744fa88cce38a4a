/* What a recording is asked to hold, and where it goes. Zeroed settings are the defaults. */
#pragma once

#include "util/capture/plan/call_graph.h"

#include <time.h>

struct call_probe;
struct output;

/* A frequency of this value is the highest rate that the kernel allows. */
#define FREQUENCY_MAX UINT64_MAX

enum { DEFAULT_FREQUENCY = 4000 };

/* What each sample holds. An event's own terms override it. */
struct sampling_settings {
	uint64_t frequency; /* or 0 */
	uint64_t period; /* or 0 */
	bool strict_frequency; /* one that is too high is an error, rather than lowered */
	struct call_graph call_graph;
	bool kernel_callchains_only, user_callchains_only;
	bool no_runtimes;
	uint64_t sample_bits; /* PERF_SAMPLE_ bits to add */
	uint64_t omitted_bits; /* and those to leave out */
	uint64_t branch_filter; /* PERF_SAMPLE_BRANCH_ bits */
	uint64_t user_registers, interrupt_registers;
	bool use_clock;
	clockid_t clock;
	bool no_inherit;
	bool running_time;

	bool switch_events, namespaces;
	bool thread_counts, no_samples;
	bool skips_earlier_mappings;
	bool all_cgroups;
	bool sample_uid;
	bool command_lines; /* also the workload's, in the header */
	uint32_t unasked; /* enum caveat_topic: those of these three that are only on by default */
	bool off_cpu;
	bool names_waits; /* by their files and peers, and by tasks outside the target */
	bool throttling; /* note each wait for a CPU that a quota has made longer */
	bool latency;
};

/* How the threads of a user are told from the others. */
enum uid_method {
	UID_METHOD_AUTO,
	UID_METHOD_BPF, /* per-CPU events; the kernel drops other users' samples */
	UID_METHOD_FILTER, /* per-CPU events; we drop them */
	UID_METHOD_THREADS, /* events on each thread, inherited by its children */
};

struct output_settings {
	const char *path; /* NULL is perf.data, and "-" standard output */
	/* Write a pipe-mode stream to 'fd' instead. It stays the caller's, and must block. */
	bool use_fd;
	int fd;
	uint64_t compression_level; /* 0 is none */
	bool no_symbols; /* -B: no build-ids and no embedded symbols */
	bool no_cache; /* -N */
	bool lists_all_build_ids;
	const char *switch_events; /* as for -e, or NULL */
	uint64_t max_size; /* or 0 */

	bool timestamp_names;
	bool switch_on_request; /* see recorder__switch_output() */
	uint64_t switch_size; /* or 0 */
	uint64_t switch_interval; /* in nanoseconds, or 0 */
	uint64_t max_files; /* or 0 */
	uint64_t kept_age, kept_size; /* of all files with a time in their name; or 0 */
	bool overwrite; /* keep the latest records in memory, and write them when a file ends */
};

/* Events are enabled from 'start' until 'end', in nanoseconds since the recording began. */
struct enabled_span {
	uint64_t start, end;
};

enum { MAX_ENABLED_SPANS = 64 };

struct recorder_settings {
	struct sampling_settings sampling;
	struct output_settings output;
	struct call_graph usual_call_graph; /* what -g stands for */
	bool has_thread_for_each_ring;
	enum uid_method uid_method;
	uint64_t ring_pages; /* for each CPU: a power of two, or 0 */
	uint64_t realtime_priority; /* or 0 */
	bool start_disabled;
	struct enabled_span spans[MAX_ENABLED_SPANS]; /* in order, with start_disabled */
	size_t span_count;
	const char *control; /* as for --control, or NULL */
	/* For perf trace. Both stay the caller's, and may be NULL. */
	const struct output *call_types; /* PRIVATE_CALL_TYPE records */
	struct call_probe *call_probe;
};
