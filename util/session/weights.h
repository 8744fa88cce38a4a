/* What --cpu-time, --latency and --hybrid-merge make of a sample's event and period. */
#pragma once

#include "util/resolve/resolver.h"
#include "util/session/event_family.h"

/* What to hand out of a recording that was made with --off-cpu. */
enum cpu_view {
	CPU_VIEW_AS_RECORDED, /* off-CPU time is an event of its own */
	CPU_VIEW_ON,
	CPU_VIEW_OFF,
	CPU_VIEW_BOTH, /* both in nanoseconds, as samples of the first event */
};

struct weights {
	/* The caller sets these four. */
	enum cpu_view view;
	bool latency, merges_cores;
	const struct recorded_event *off_cpu_event; /* or NULL */

	const struct recorded_event *on_cpu_event;
	struct event_families families;
	bool changes_samples;
	VECTOR(struct cycle_periods) cycles; /* by event; only the calling thread's */
};

/* Fails if the recording, which is called 'name', lacks what the options need. */
MUST_CHECK struct error *weights__init(struct weights *weights, const struct recording *recording,
				       const char *name, struct names *names);
void weights__deinit(struct weights *weights);

/* False drops the sample. */
bool weights__apply(const struct weights *weights, struct resolved_sample *sample,
		    uint32_t running_threads);

/* The event whose name this one's samples are given under: itself, unless cores are merged. */
const struct recorded_event *weights__shown_event(const struct weights *weights,
						  const struct recorded_event *event);
/* NULL if the event keeps its own. */
const char *weights__event_name(const struct weights *weights, const struct recorded_event *event);
/* Whether the periods of an event's samples are nanoseconds. */
bool weights__are_times(const struct weights *weights, const struct recorded_event *event);
/* For tables by event: if they could be merged, says how. */
void weights__offer_merge(const struct weights *weights, const struct log *log);

/* Whether the samples of an event tell for how long a CPU was busy. */
bool weights__tell_cpu_time(const struct weights *weights, const struct recorded_event *event);
/* What one unit of its periods stands for. For cycles, that follows from the periods noted so far.
 */
void weights__note_period(struct weights *weights, const struct recorded_event *event,
			  uint64_t period);
double weights__nanoseconds_per_unit(const struct weights *weights,
				     const struct recorded_event *event);
