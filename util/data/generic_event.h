/* The events that have the same name on every machine: hardware, software, cache and tool. */
#pragma once

#include "util/base/output.h"
#include "util/base/text.h"

#include <linux/perf_event.h>

/* Events that stat computes itself. They are never opened. */
enum tool_event { TOOL_NONE, TOOL_DURATION_TIME, TOOL_USER_TIME, TOOL_SYSTEM_TIME };

struct generic_event {
	const char *name;
	const char *alias; /* or NULL */
	uint32_t type;
	uint64_t config;
	const char *description;
	enum tool_event tool;
	bool goes_by_alias; /* where a recording does not name it */
};

/* All but the cache events. The table ends with a zeroed row. */
extern const struct generic_event generic_events[];

/* Finds a name in any letter case, a cache event's too; found->name is then NULL. */
bool generic_event__find(const char *name, struct generic_event *found);
/* For a hardware, software or cache event. One that is not known gets a name that says so. */
void generic_event__print_name(uint32_t type, uint64_t config, struct output *out);
/* Appends the usual name of every cache event that makes sense. */
void generic_event__cache_names(struct text_list *names);

/* Whether the processor's own counters count events of this type. */
static inline bool is_core_event_type(uint32_t type)
{
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;
}
