/* The names that a processor's maker gives its events, such as INST_RETIRED.ANY_P, by libpfm4. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>

struct vendor_event {
	const char *model; /* libpfm4's name of the PMU, such as "skx" */
	const char *name; /* "inst_retired.any_p" */
	const char *description;
};

struct vendor_visitor {
	/* The event's strings last only for the call. */
	void (*visit)(struct vendor_visitor *visitor, const struct vendor_event *event);
};

/* Sets the type and the config words. False if this processor has no such event. */
bool vendor_event__encode(const char *name, struct perf_event_attr *attr);
/* Every event of this processor, with each of its unit masks. */
void vendor_event__for_each(struct vendor_visitor *visitor);
