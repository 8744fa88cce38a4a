/* --func: finds functions in what a target runs, or in the kernel, and has them timed. */
#pragma once

#include "util/capture/bpf/call_probe.h"
#include "util/trace/call_types.h"

struct function_tracer {
	struct call_probe *probe;
	struct call_types *types; /* which gains the functions */
	const struct target *target;
	const char *command; /* of a workload, or NULL */
	const struct log *log;
	uint32_t count;
};

/* Takes "NAME", "PATH:NAME" or "kernel:NAME". */
MUST_CHECK struct error *function_tracer__add(struct function_tracer *tracer, const char *text);
