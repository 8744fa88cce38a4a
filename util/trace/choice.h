/* Which calls are traced, and which of those are shown. */
#pragma once

#include "util/trace/calls.h"

struct call_choice {
	struct text_list wanted, unwanted; /* shell patterns for system calls */
	bool has_system_calls; /* all of them, if none is wanted by name */
	uint64_t least_duration;
	bool only_failures;
	VECTOR(uint8_t) verdicts; /* by type: 0 until it is known */
};

void call_choice__deinit(struct call_choice *choice);
/*
 * Takes the argument of one -e, such as "open*,close" or "!futex,poll". What names no system call
 * is appended to 'events', with commas.
 */
MUST_CHECK struct error *call_choice__parse(struct call_choice *choice, const char *text,
					    struct output *events);
bool call_choice__has_name(const struct call_choice *choice, const char *name);
bool call_choice__has(struct call_choice *choice, const struct call_type *type);

static inline bool call_choice__shows(const struct call_choice *choice, const struct call *call)
{
	return call->traced.duration >= choice->least_duration &&
	       (!choice->only_failures || call__error(call));
}
