/* The letters after an event or a group, as in cycles:upp. */
#pragma once

#include "util/event/evsel.h"
#include "util/event/names/syntax.h"

/*
 * An event's own modifiers come first, and its group's add to them. An absent token changes
 * nothing.
 */
MUST_CHECK struct error *modifiers__apply(const struct syntax *syntax, struct token modifiers,
					  struct evsel *evsel);

/* An event's name with more modifiers, to be freed: "cycles:u", "cycles:pu", "cpu/event=1/u". */
char *modifiers__append(const char *name, const char *letters);
