/* The fields of a perf_event_attr that are set, as text with their flags spelled out. */
#pragma once

#include "util/data/recording.h"

enum attr_layout {
	ATTR_LAYOUT_TABLE, /* "  name<padding> value\n" for each field, as in record -vv */
	ATTR_LAYOUT_COLONS, /* "name: value, name: value", as in evlist -v */
	ATTR_LAYOUT_EQUALS, /* ", name = value" for each field, as in --header */
};

/* 'source' names the tracepoint, or the PMU of a raw or dynamic type. It may be NULL. */
void attr__print(const struct perf_event_attr *attr, const char *source, enum attr_layout layout,
		 struct output *out);

/* The same for a recorded event, whose source is named by the recording. */
void recorded_event__print_attr(const struct recorded_event *event,
				const struct recording *recording, enum attr_layout layout,
				struct output *out);
