/* What "perf trace" makes of a session, live or recorded: a line for each call, and the summary. */
#pragma once

#include "ui/export/trace_json.h"
#include "ui/stdio/trace/trace_text.h"
#include "util/resolve/filter.h"
#include "util/trace/choice.h"
#include "util/trace/stuck_calls.h"

struct trace_view_options {
	struct call_choice choice;
	struct trace_style style;
	struct u32_vector excluded; /* pids */
	const struct attribute *by;
	uint64_t most_lines, least_depth; /* or 0 */
	bool shows_lines, shows_summary, has_percentiles, shows_errors, shows_kernel_stacks,
		is_json;
};

struct trace_view {
	struct trace_view_options *options;
	struct session *session;
	struct filter *filter;
	struct output *out;
	struct output lines; /* that are yet to go there */
	struct call_reader reader;
	struct trace_text text;
	struct script_json json;
	struct call_summary summary;
	struct stuck_calls *stuck; /* or NULL */
	uint64_t line_count;
	bool has_ended;
};

void trace_view__init(struct trace_view *view, struct trace_view_options *options,
		      struct session *session, struct filter *filter, struct output *out);
/* Accepts a zeroed view. */
void trace_view__deinit(struct trace_view *view);

/* Reads until the session has nothing for now, or for a moment at most. Then 'has_ended' may be
 * set. */
MUST_CHECK struct error *trace_view__read(struct trace_view *view, bool *must_wait);
/* Both are for a live session, about once a second. The second prints the calls that do not end. */
void trace_view__tidy(struct trace_view *view);
void trace_view__look_at_threads(struct trace_view *view);
void trace_view__print_summary(struct trace_view *view);
