/* A recording counted by stack: what every export and picture starts from. */
#pragma once

#include "ui/cli/read_options.h"
#include "util/hist/tally.h"

/* Starts out zeroed. */
struct profile {
	struct session *session;
	struct filter *filter;
	struct tally tally; /* only the entries that pass the filter */
	/* Set these before counting. */
	bool by_function; /* no address or line will be shown */
	size_t spare_moments; /* see tally_options */
	bool may_be_empty; /* a recording without samples is a warning, not an error */
};

void profile__deinit(struct profile *profile);

/* Opens the session and its filter. */
MUST_CHECK struct error *profile__open(struct profile *profile, struct read_options *options,
				       struct command *command);

static inline bool profile__has(const struct profile *profile, enum attribute_id id)
{
	return attribute__is_recorded(attribute__get(id), profile->session->recording);
}

/*
 * Counts all samples, keeping those apart that differ in an attribute of the set (a bit for each
 * attribute_id) which the recording has. Fails if the data is damaged or no sample is left.
 */
MUST_CHECK struct error *profile__count(struct profile *profile, uint32_t attributes);

/*
 * The event of that name, in any letter case and with or without its modifiers; for NULL, the
 * first that has samples. Fails if it has none.
 */
MUST_CHECK struct error *profile__find_event(const struct profile *profile, const char *name,
					     const struct recorded_event **found);
/* For an output that holds one event: names the others that have samples. */
void profile__warn_of_other_events(const struct profile *profile,
				   const struct recorded_event *chosen);

static inline const struct resolved_sample *profile__context(const struct profile *profile,
							     const struct tally_entry *entry)
{
	return &profile->tally.contexts.all.items[entry->context].sample;
}

/* An attribute that was counted by, as text. */
const struct name *profile__describe(const struct profile *profile, uint32_t context,
				     enum attribute_id id);

/* An entry's frames, leaf first: its stack, or else its instruction pointer alone. */
struct frame_list {
	const frame_id *frames;
	uint32_t count;
};

struct frame_list profile__frames(const struct profile *profile, const struct tally_entry *entry);
