/* The events of a recording, one to a line: the views of perf evlist. */
#pragma once

#include "util/session/session.h"

enum event_list_view {
	EVENT_LIST_NAMES,
	EVENT_LIST_GROUPS, /* a group takes one line */
	EVENT_LIST_RATES,
	EVENT_LIST_ATTRS,
};

/* With 'trace_fields', each line ends with the names of the tracepoint's fields. */
void event_list__print(struct session *session, enum event_list_view view, bool trace_fields,
		       struct output *out);

/* "name{leader,member}" */
void event_list__print_group(const struct recording *recording, const struct recorded_event *leader,
			     struct output *out);
