/*
 * A sample's attributes, defined once for --sort, filters, script -F, JSON and export labels.
 * An attribute reduces a sample to a 64-bit value that is equal for samples that belong together,
 * and that can be named and ordered later, without the sample.
 */
#pragma once

#include "util/session/session.h"

/* In the order in which a prefix is matched: new ones go last. */
enum attribute_id {
	ATTRIBUTE_PID, /* the value is the number, sign-extended */
	ATTRIBUTE_COMM, /* a name's id, like every other text */
	ATTRIBUTE_DSO,
	ATTRIBUTE_SYMBOL, /* frames__function() */
	ATTRIBUTE_CPU,
	ATTRIBUTE_TIME, /* rounded down to the time quantum; in a series, by the wall clock */
	ATTRIBUTE_PERIOD,
	ATTRIBUTE_TID,
	ATTRIBUTE_USER,
	ATTRIBUTE_UID,
	ATTRIBUTE_CGROUP,
	ATTRIBUTE_CONTAINER,
	ATTRIBUTE_TRACE,
	ATTRIBUTE_SRCLINE,
	ATTRIBUTE_SRCFILE,
	ATTRIBUTE_INLINE,
	ATTRIBUTE_EVENT,
	ATTRIBUTE_SYMOFF,
	ATTRIBUTE_HOST,
	ATTRIBUTE_CMDLINE,
	ATTRIBUTE_STATE, /* an enum wait_state */
	ATTRIBUTE_WAKER,
	ATTRIBUTE_AWAITED,
	ATTRIBUTE_COUNT,
	ATTRIBUTE_TRACE_FIELD = ATTRIBUTE_COUNT, /* made on demand, one for each field */
	ATTRIBUTE_RARE, /* see rare_attributes.h */
};

enum attribute_source {
	FROM_TASK, /* the same for samples of one file, event, thread, names, user and cgroup */
	FROM_FRAME, /* needs only its frame: put a caller's there to ask about the caller */
	FROM_SAMPLE, /* may differ from each sample to the next */
};

struct attribute {
	enum attribute_id id;
	const char *name;
	const char *heading;
	enum attribute_source source;
	bool is_number; /* the value is a signed number, and is ordered as one */
	bool is_per_sample; /* a row shows it times its samples */
	bool may_be_long; /* a table on a terminal may leave out its middle */
	uint32_t topic; /* of the caveats that concern it; or 0 */
	uint32_t least_width; /* of a tracepoint field's column */
	uint64_t sample_bits; /* what the recording must sample, ... */
	uint32_t traits; /* ... the traits that it must have, ... */
	const char *record_flag; /* ... and the option of perf record that supplies them */
	uint64_t (*value)(const struct attribute *attribute, struct resolver *resolver,
			  const struct resolved_sample *sample);
	/* NULL where the value is a number to print in decimal, or else a name's id. */
	const struct name *(*describe)(struct resolver *resolver, uint64_t value);
};

const struct attribute *attribute__get(enum attribute_id id);

/* By name or prefix, in any letter case; then among tracepoint fields. Suggests the nearest. */
MUST_CHECK struct error *attribute__find(struct session *session, const char *name,
					 const struct attribute **found);
bool attribute__is_recorded(const struct attribute *attribute, const struct recording *recording);
/* Call it for each attribute that samples will be told apart by, before the first is read. */
void attribute__prepare(const struct attribute *attribute, struct session *session);
/* For one that was asked for: fails without it, with the record option as its hint. */
MUST_CHECK struct error *attribute__require(const struct attribute *attribute,
					    struct session *session);

static inline uint64_t attribute__value(const struct attribute *attribute,
					struct resolver *resolver,
					const struct resolved_sample *sample)
{
	return attribute->value(attribute, resolver, sample);
}

/* A value as plain text. This interns, so call it per distinct value rather than per sample. */
const struct name *attribute__describe(const struct attribute *attribute, struct resolver *resolver,
				       uint64_t value);

/* The lock, file or peer that a sample's thread waited for; who had its CPU; or its quota. */
const struct name *resolver__awaited(struct resolver *resolver,
				     const struct resolved_sample *sample);

/* See names__sweep(). A frame is not marked. */
static inline void attribute__mark(const struct attribute *attribute, const struct names *names,
				   uint64_t value)
{
	if (!attribute->describe && !attribute->is_number)
		name__mark(names__get(names, (uint32_t)value));
}

static inline const struct name *attribute__name_in(enum attribute_id id, struct resolver *resolver,
						    const struct resolved_sample *sample)
{
	const struct attribute *attribute = attribute__get(id);

	return attribute__describe(attribute, resolver,
				   attribute__value(attribute, resolver, sample));
}
