/* The lines of "perf trace", as upstream lays them out. */
#pragma once

#include "util/trace/summary.h"

struct trace_style {
	bool shows_comm, shows_tid;
	bool absolute_times;
	bool shows_durations; /* the column, also for events that have none */
	bool shows_owners; /* of a program that is run */
};

struct trace_text {
	struct session *session;
	struct output *out; /* a memory buffer */
	struct trace_style style;
	uint64_t origin;
	struct output scratch;
};

/* 'sample' needs only its ids, its command and its user. */
void trace_text__print_call(struct trace_text *text, const struct call *call,
			    const struct resolved_sample *sample);
/* A tracepoint, a page fault or any other sample. */
void trace_text__print_event(struct trace_text *text, const struct resolved_sample *sample);
void trace_text__print_stack(struct trace_text *text, struct stack stack);

/* The summary has been finished. */
void call_summary__print(const struct call_summary *summary, bool with_errors, struct output *out);
