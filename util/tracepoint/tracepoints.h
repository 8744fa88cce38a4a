/*
 * The tracepoints of a session: their names, the text of their samples, and their fields as
 * attributes. A format is checked and parsed when it is first needed; one that is damaged costs a
 * warning and the text of that event. Workers share them, and take a lock only
 * for a format that is new to them, or that only libtraceevent can print.
 */
#pragma once

#include "util/resolve/attribute.h"

struct tracepoints;
struct tracepoint_format;

/* Cheap for a recording without tracepoints. The session's reader must be open. */
struct tracepoints *tracepoints__new(struct session *session);
void tracepoints__delete(struct tracepoints *tracepoints);

/* NULL if the event is no tracepoint, or its format is missing or damaged. */
const struct tracepoint_format *tracepoints__format(struct tracepoints *tracepoints,
						    const struct recorded_event *event);
/* "subsystem:name", not escaped; NULL likewise. */
const char *tracepoints__event_name(struct tracepoints *tracepoints,
				    const struct recorded_event *event);

/* Appends any trace text of the sample, escaped and without a newline, to a memory buffer. */
void tracepoints__print(struct resolver *resolver, const struct resolved_sample *sample,
			struct output *out);
/* That text as a name, whose id is the value of the 'trace' attribute; "N/A" if it has none. */
const struct name *tracepoints__text(struct resolver *resolver,
				     const struct resolved_sample *sample);

/*
 * Finds the attribute for "field" or "event.field", in any letter case; NULL if no recorded
 * tracepoint has the field. It lives as long as 'tracepoints'. Its values are names' ids, and
 * "N/A" for the samples of other events.
 */
MUST_CHECK struct error *tracepoints__field(struct tracepoints *tracepoints, const char *name,
					    const struct attribute **found);
/* Offers the name of every field. */
void tracepoints__suggest_field(struct tracepoints *tracepoints, struct suggestion *suggestion);

/* Call at the end: says how many samples did not fit their format. */
void tracepoints__warn(const struct tracepoints *tracepoints);
