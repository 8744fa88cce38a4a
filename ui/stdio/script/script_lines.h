/* Prints the samples of a session as text or JSON, formatted on all workers and written in order.
 */
#pragma once

#include "ui/stdio/script/script_text.h"
#include "util/resolve/filter.h"

struct script_lines {
	const struct recorded_event *only_event; /* or NULL */
	struct script_fields fields;
	struct script_style style;
	bool json;
	bool relative_time, delta_time;
	bool show_tasks, show_mappings, show_switches, show_losses, show_cgroups, show_namespaces;
};

/* Whether any records but samples are shown. */
bool script_lines__show_records(const struct script_lines *lines);

MUST_CHECK struct error *script_lines__print(const struct script_lines *lines,
					     struct session *session, struct filter *filter,
					     struct output *out);
