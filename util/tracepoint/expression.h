/*
 * The arguments of a print format, compiled from libtraceevent's tree so that they are quick to
 * evaluate: constants are folded and fields are found once. They give what the library would give.
 */
#pragma once

#include "util/base/arena.h"
#include "util/tracepoint/format.h"

struct expression;

struct expression_compiler {
	struct tep_event *event;
	struct arena *arena; /* owns the expressions */
};

/* Both return NULL for what only the library can evaluate. */
const struct expression *expression__compile_number(const struct expression_compiler *compiler,
						    const struct tep_print_arg *argument);
const struct expression *expression__compile_text(const struct expression_compiler *compiler,
						  const struct tep_print_arg *argument);

uint64_t expression__number(const struct expression *expression, struct payload payload);
/* Not escaped. */
void expression__print(const struct expression *expression, struct payload payload,
		       struct output *out);
