/*
 * A print format, compiled. Most formats become a list of steps that print a payload many times
 * faster than libtraceevent. For the others it holds the conditions under which the library can
 * print a payload without dividing by zero or reading far outside it.
 */
#pragma once

#include "util/tracepoint/expression.h"

/* With its guards met, the library reads no further than this from the start of a payload. */
enum { LIBRARY_REACH = 256 * 1024 };

struct tracepoint_program {
	struct arena arena;
	VECTOR(struct print_step) steps;
	VECTOR(struct guard) guards;
	bool has_steps;
	bool is_guarded; /* every hazard has its guard */
};

/* The event must outlive the program. */
void tracepoint_program__init(struct tracepoint_program *program, struct tep_event *event);
void tracepoint_program__deinit(struct tracepoint_program *program);

/* Only for a program that has steps. The text is not escaped. */
void tracepoint_program__run(const struct tracepoint_program *program, struct payload payload,
			     struct output *out);
bool tracepoint_program__is_safe(const struct tracepoint_program *program, struct payload payload);
