/* "perf trace --json": one object on one line for each call, event or row of the summary. */
#pragma once

#include "ui/export/script_json.h"
#include "util/trace/summary.h"

/* 'call' is NULL for any other sample, and 'stack' where none was recorded. */
void trace_json__print(struct script_json *json, const struct call *call,
		       const struct resolved_sample *sample, const struct stack *stack);
void call_summary__write_json(const struct call_summary *summary, struct output *out);
/* Adds its name, arguments, files, result and duration to an object. */
void call__write_json(struct json *json, const struct call *call, struct output *scratch);
