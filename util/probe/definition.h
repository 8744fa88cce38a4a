/*
 * The text of a named probe:
 *
 *	[[GROUP:]EVENT=] POINT { [NAME=]VALUE[:TYPE] }
 *	POINT	FUNCTION[@FILE][+OFFSET | %return | :LINE] | FILE:LINE | [%]sdt_PROVIDER:NAME
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/vector.h"

/* What is absent is NULL. */
struct probe_argument {
	const char *name, *value, *type;
	size_t offset; /* of the value, in the text */
};

struct probe_definition {
	const char *text;
	const char *group, *event;
	const char *function, *file, *provider; /* with a provider, the function is a marker */
	size_t point_offset;
	uint64_t offset, line; /* the line is relative to the function, if there is one */
	bool has_line, on_return;
	VECTOR(struct probe_argument) arguments;
	struct arena arena;
};

/* It starts out zeroed, and must be released even after an error. The text is not copied. */
MUST_CHECK struct error *probe_definition__parse(struct probe_definition *definition,
						 const char *text);
void probe_definition__deinit(struct probe_definition *definition);
