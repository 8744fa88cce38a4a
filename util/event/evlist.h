/*
 * The events of one run, in order, with the members of a group behind their leader. A zeroed list
 * is empty. The steps are: parse or add; assign cgroups; set the attrs; open (util/event/open.h);
 * use each evsel's descriptors. An evsel never moves.
 */
#pragma once

#include "util/base/text.h"
#include "util/event/evsel.h"

enum { EVLIST_LIMIT = 4096 };

struct evlist {
	VECTOR(struct evsel *) events;
	size_t last_parsed; /* the index of the first event of the latest evlist__parse() */
	uint32_t origins; /* how many names were typed */
	bool is_default; /* nobody chose these events */
};

/* Closes the events too. */
void evlist__deinit(struct evlist *evlist);

/* Appends the events of one -e. After an error the list is as it was. */
MUST_CHECK struct error *evlist__parse(struct evlist *evlist, const char *text);
/* Appends the event to sample by default: cycles on every core PMU, as precise as it can be. */
MUST_CHECK struct error *evlist__add_default(struct evlist *evlist);
/* Appends an event, and owns it from now on. Returns it. */
struct evsel *evlist__add(struct evlist *evlist, struct evsel *evsel);
/* Deletes the events from an index on. */
void evlist__truncate(struct evlist *evlist, size_t count);

/* --filter and --exclude-perf: for the events of the latest evlist__parse(). */
MUST_CHECK struct error *evlist__add_filter(struct evlist *evlist, const char *filter);
MUST_CHECK struct error *evlist__exclude_self(struct evlist *evlist);
/* --all-user or --all-kernel: for every event that does not choose its own levels. */
void evlist__restrict_levels(struct evlist *evlist, bool user_only);

/*
 * -G. One name is for all events. Several go with the events in order, "" for none; but for the
 * default events, or with more names than events, every event is repeated for each cgroup.
 */
MUST_CHECK struct error *evlist__assign_cgroups(struct evlist *evlist,
						const struct text_list *names);
MUST_CHECK struct error *evlist__repeat_for_cgroups(struct evlist *evlist,
						    const struct text_list *names);

MUST_CHECK struct error *evlist__enable(const struct evlist *evlist);
MUST_CHECK struct error *evlist__disable(const struct evlist *evlist);
/* Closes the descriptors and keeps the events, which may be opened again. */
void evlist__close(struct evlist *evlist);
size_t evlist__descriptor_count(const struct evlist *evlist);

bool evlist__has_tracepoints(const struct evlist *evlist);
