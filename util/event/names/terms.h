/* The terms between an event's slashes: settings that any event takes, and a PMU's own fields. */
#pragma once

#include "util/event/evsel.h"
#include "util/event/names/syntax.h"
#include "util/system/pmu.h"

/*
 * Applies terms to an event. With a PMU they may also be its format fields and one event's name;
 * 'alias' is such a name given elsewhere, or NULL. An explicit field overrides the alias's. A name=
 * term replaces evsel->name.
 */
MUST_CHECK struct error *terms__apply(const struct syntax *syntax, const struct event_syntax *event,
				      struct pmu *pmu, const struct pmu_alias *alias,
				      struct evsel *evsel);

/* "r1a8" or "r0x1a8" */
bool parse_raw_event(const char *text, uint64_t *config);
