/* What was counted in one stretch of time: a table with a cell for each event row and unit. */
#pragma once

#include "util/event/evlist.h"

/* What read() gives for an event. */
struct reading {
	uint64_t value;
	uint64_t enabled; /* nanoseconds in which it should have counted */
	uint64_t running; /* those in which it had a counter */
};

/* What has been added since 'before', which becomes 'now'. */
static inline struct reading reading__advance(struct reading *before, struct reading now)
{
	const struct reading step = { now.value - MIN(before->value, now.value),
				      now.enabled - MIN(before->enabled, now.enabled),
				      now.running - MIN(before->running, now.running) };

	*before = now;
	return step;
}

/* One line of output: an event, or the same event on several PMUs. */
struct count_row {
	const struct evsel *evsel; /* the first */
	bool merged;
};

struct count_layout {
	VECTOR(struct count_row) rows;
	struct u32_vector row_of_event; /* ID_NONE for a hidden one */
};

struct count {
	double value; /* scaled to the whole time, but not yet to the event's unit */
	uint64_t enabled;
	uint64_t running;
	uint32_t sources; /* how many descriptors it sums; 0 if the event is not in this unit */
	double spread; /* of repeated runs: the standard error of the mean, in percent */
};

/* Starts out as { layout }. */
struct counts {
	const struct count_layout *layout;
	VECTOR(struct count) cells; /* by unit, then row */
	uint64_t elapsed;
};

void count_layout__init(struct count_layout *layout, const struct evlist *evlist, bool merge_uncore,
			bool merge_cores);
void count_layout__deinit(struct count_layout *layout);
const char *count_row__name(const struct count_row *row);

void counts__deinit(struct counts *counts);
void counts__clear(struct counts *counts);
struct count *counts__cell(struct counts *counts, size_t unit, size_t row);
/* Zeroes for a cell that was never touched. */
struct count counts__get(const struct counts *counts, size_t unit, size_t row);
/* Adds a later stretch of time. */
void counts__add(struct counts *counts, const struct counts *later);

/* With 'scale', a counter that ran part of the time is extrapolated to all of it. */
void count__add_reading(struct count *count, struct reading reading, bool scale);

static inline bool count__was_counted(const struct count *count)
{
	return count->running || count->value > 0;
}

static inline double count__percent_running(const struct count *count)
{
	return count->running < count->enabled ? 100.0 * count->running / count->enabled : 100;
}
