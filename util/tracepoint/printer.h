/*
 * Parses formats and prints payloads as libtraceevent does, with the plugins that it has on this
 * machine. It knows nothing of sessions, so that tests and fuzzers can drive it.
 */
#pragma once

#include "util/tracepoint/program.h"

struct tracepoint_printer {
	struct tep_handle *library;
	struct tep_handle *imitations; /* print formats that stand in for plugins */
	struct tep_plugin_list *plugins;
	struct trace_seq text;
	uint8_t *padded_payload; /* LIBRARY_REACH bytes */
};

struct tracepoint {
	struct tracepoint_format format;
	struct tracepoint_program program;
	bool is_quick; /* its steps print it */
};

void tracepoint_printer__init(struct tracepoint_printer *printer, const struct tracing_data *data);
void tracepoint_printer__deinit(struct tracepoint_printer *printer);

/* Delete the tracepoint before the printer. */
MUST_CHECK struct error *tracepoint__new(struct tracepoint_printer *printer,
					 const struct format_text *source,
					 struct tracepoint **tracepoint);
void tracepoint__delete(struct tracepoint *tracepoint);
DEFINE_OWNED(tracepoint)

/* The payload must fit the format. The text is not escaped. */
void tracepoint_printer__print(struct tracepoint_printer *printer,
			       const struct tracepoint *tracepoint, struct payload payload,
			       struct output *out);
/* One field alone: text, a number, or the bytes of an array. */
void trace_field__print(const struct tep_format_field *field, struct payload payload,
			struct output *out);
