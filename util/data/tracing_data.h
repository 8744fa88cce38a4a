/*
 * The tracing-data section: the formats of the recorded tracepoints, laid out as the opening part
 * of a version 6 trace-cmd file. This is only its framing; util/tracepoint/tracepoints.h reads the
 * formats themselves.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/base/error.h"
#include "util/base/output.h"
#include "util/base/vector.h"

/* The text of one 'format' file of tracefs. */
struct format_text {
	const char *subsystem;
	struct cursor text;
};

/* Its pointers lead into the bytes that it was decoded from. */
struct tracing_data {
	uint8_t long_size; /* on the recorded machine: 4 or 8 */
	VECTOR(struct format_text) formats; /* those of a subsystem stand together */
	struct cursor kernel_strings; /* the text of 'printk_formats' */
};

void tracing_data__deinit(struct tracing_data *data);

/* On an error, 'data' still holds the formats that came before the damage. */
MUST_CHECK struct error *tracing_data__decode(struct tracing_data *data, struct cursor section);

/* The two texts are those of tracefs's events/header_page and events/header_event. */
void tracing_data__encode(const struct tracing_data *data, struct cursor header_page,
			  struct cursor header_event, struct output *section);
