/* The names of this machine's events, for listing them and for suggesting one. */
#pragma once

#include "util/base/arena.h"
#include "util/system/pmu.h"

enum event_class {
	EVENT_CLASS_HARDWARE = 1 << 0,
	EVENT_CLASS_SOFTWARE = 1 << 1,
	EVENT_CLASS_TOOL = 1 << 2,
	EVENT_CLASS_CACHE = 1 << 3,
	EVENT_CLASS_PMU = 1 << 4,
	EVENT_CLASS_VENDOR = 1 << 5,
	EVENT_CLASS_FORM = 1 << 6, /* not an event, but the way to write one: "rNNN" */
	EVENT_CLASS_TRACEPOINT = 1 << 7,
	EVENT_CLASS_ALL = (1 << 8) - 1,
	EVENT_CLASS_MARKER = 1 << 8, /* of a file that is named */
};

/* All but the class and the name may be NULL. */
struct catalog_entry {
	enum event_class class;
	const char *name;
	const char *alias;
	const char *pmu;
	const char *description;
	const char *encoding; /* "msr/event=0x00/" */
	const char *scale_and_unit; /* "2.3e-10Joules" */
	const char *bare_name; /* "tsc", for "msr/tsc/" */
};

/* A zeroed catalog is empty. */
struct catalog {
	VECTOR(struct catalog_entry) entries;
	struct arena arena;
};

void catalog__deinit(struct catalog *catalog);

/*
 * Adds the events of some classes, in the order of the classes. With 'only_offered' it leaves out
 * the hardware, cache and vendor events that this machine cannot count. The only error is that
 * tracefs cannot be read, and the other classes are added even then.
 */
MUST_CHECK struct error *catalog__add(struct catalog *catalog, unsigned int classes,
				      struct pmu_table *pmus, bool only_offered);
/* Adds the markers of "PATH[:PROVIDER[:NAME]]". */
MUST_CHECK struct error *catalog__add_markers(struct catalog *catalog, const char *text);

/* The name or alias nearest to a mistyped one, or NULL. */
const char *catalog__nearest(const struct catalog *catalog, const char *name);
/* Whether one of its names matches a shell pattern, or else holds the text, in any letter case. */
bool catalog_entry__matches(const struct catalog_entry *entry, const char *pattern);
