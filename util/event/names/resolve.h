/* Finds what an event's name means on this machine. */
#pragma once

#include "util/event/evlist.h"
#include "util/event/names/syntax.h"
#include "util/system/pmu.h"

struct event_resolver {
	const struct syntax *syntax;
	struct pmu_table pmus;
	char *tracefs; /* once it was needed */
};

void event_resolver__init(struct event_resolver *resolver, const struct syntax *syntax);
void event_resolver__deinit(struct event_resolver *resolver);

/*
 * Appends the events that one name stands for, with its terms and modifiers applied: several for a
 * pattern of tracepoints, a family of PMUs, or the kinds of core of a hybrid processor.
 */
MUST_CHECK struct error *event_resolver__add(struct event_resolver *resolver,
					     const struct event_syntax *event,
					     struct evlist *evlist);
