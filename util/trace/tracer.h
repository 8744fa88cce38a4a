/* Sets a recorder up to trace calls: by BPF where that is to be had, or else by raw_syscalls. */
#pragma once

#include "util/capture/plan/settings.h"
#include "util/trace/choice.h"
#include "util/trace/functions.h"

struct tracer_request {
	struct call_choice *choice;
	const struct text_list *functions;
	const struct u32_vector *excluded; /* pids */
	const char *command; /* of the workload, or NULL */
	bool may_use_bpf, needs_bpf;
	bool shows_calls, sums_calls, has_percentiles, sums_by_cgroup;
	bool reads_texts, judges_stacks;
	const struct log *log;
};

/* Starts out zeroed, and must outlive the recorder. */
struct tracer {
	struct call_probe *probe; /* or NULL */
	struct output records;
	bool has_sums;
};

void tracer__deinit(struct tracer *tracer);
/* The target is resolved. Adds the events, and completes the settings. */
MUST_CHECK struct error *tracer__set_up(struct tracer *tracer, const struct tracer_request *request,
					const struct target *target, struct evlist *evlist,
					struct recorder_settings *settings);
