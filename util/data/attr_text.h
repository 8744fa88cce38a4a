/* The fields of a perf_event_attr that are set, as text with their flags spelled out. */
#pragma once

#include "util/base/output.h"

#include <linux/perf_event.h>

enum attr_layout {
	ATTR_LAYOUT_TABLE, /* "  name<padding> value\n" for each field, as in record -vv */
	ATTR_LAYOUT_COLONS, /* "name: value, name: value", as in evlist -v */
	ATTR_LAYOUT_EQUALS, /* ", name = value" for each field, as in --header */
};

/* 'pmu' names a type that is not one of the kernel's fixed ones, and may be NULL. */
void attr__print(const struct perf_event_attr *attr, const char *pmu, enum attr_layout layout,
		 struct output *out);
