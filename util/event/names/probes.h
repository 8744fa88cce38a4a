/* The events uprobe:, uretprobe:, kprobe:, kretprobe: and usdt:, which the kernel's probe PMUs
 * make. */
#pragma once

#include "util/event/evlist.h"
#include "util/event/names/syntax.h"
#include "util/system/pmu.h"

struct probe_site {
	struct perf_event_attr attr;
	char *name; /* of the event */
	char *subject; /* see struct evsel */
};

DEFINE_VECTOR(probe_sites, struct probe_site);

void probe_sites__deinit(struct probe_sites *sites);
MUST_CHECK struct error *probe_sites__find(struct probe_sites *sites, const struct syntax *syntax,
					   const struct event_syntax *event,
					   const struct pmu_table *pmus);
