/*
 * The second stage of a profile: a view of a tally, filtered and merged by sort keys into one
 * histogram for each event or group, whose rows are kept in order in rbtrees. A view is cheap: to
 * zoom, re-sort or refresh, make another. Only call trees need the tally to stay as it was.
 */
#pragma once

#include "util/hist/hist_keys.h"

#include <bsd/sys/tree.h>

enum { HIST_MAX_ZOOMS = 8 };

/* Keeps the samples that have this value. */
struct hist_zoom {
	const struct attribute *attribute;
	uint64_t value;
};

/* Keeps the samples whose stack passes through a function of this name, or drops them. */
struct hist_focus {
	const struct name *name;
	bool drops;
};

enum hist_grouping {
	HIST_GROUP_RECORDED, /* the members of a recorded group share a histogram */
	HIST_GROUP_NONE,
	HIST_GROUP_ALL, /* where no group was recorded, all events form one */
};

/* May be copied. What it points to must outlive the view. */
struct hist_view_options {
	struct hist_keys keys;
	bool children; /* also count a sample in each distinct row of its callers */
	bool hierarchy;
	enum hist_grouping grouping;
	bool keep_empty; /* a group keeps its members that have no samples */
	uint32_t sort_member; /* the member of a group whose metrics order the rows */

	struct filter *filter; /* or NULL; see tally_options__add_filter() */
	struct hist_zoom zooms[HIST_MAX_ZOOMS];
	uint32_t zoom_count;
	struct hist_focus foci[HIST_MAX_ZOOMS];
	uint32_t focus_count;
	const char *symbol_part; /* NULL, or text that a row's symbol must hold */
	bool hide_unresolved, hide_kernel, hide_user;
	bool relative; /* shares are of what passed the filters, rather than of everything */
};

struct hist_count {
	uint64_t samples, period; /* the row's own */
	uint64_t children; /* the period with that of its callees; without children, the period */
};

RB_HEAD(hist_tree, hist_row);

struct hist_row {
	RB_ENTRY(hist_row) node;
	const struct hists *hists;
	struct hist_row *parent; /* in a hierarchy, the row one level up */
	struct hist_tree below; /* and those one level down */
	uint32_t id; /* dense in the view, from 0 */
	uint32_t place; /* in its histogram's by_place */
	uint32_t level;
	uint32_t entries; /* the leader's that were merged into it; 0 above the lowest level */
	uint32_t height; /* the furthest that it stood from a leaf */
	uint32_t visit; /* the index's last one that hit it */
	uint32_t context; /* the newest that was merged into it, ... */
	frame_id frame; /* ... and one of its frames: for tally__value() */
	const uint64_t *values; /* by the key's slot; in a hierarchy, 0 for lower levels */
	struct hist_count counts[]; /* one for each member */
};

DEFINE_VECTOR(hist_rows, struct hist_row *);

struct hist_member {
	const struct recorded_event *event;
	uint64_t samples, period; /* of all that was counted */
	uint64_t shown_samples, shown_period; /* of what passed the filters */
};

static inline bool hist_member__is_empty(const struct hist_member *member)
{
	return !member->samples && !member->period;
}

struct hists {
	const struct hist_view *view;
	VECTOR(struct hist_member) members; /* the leader first */
	bool is_group; /* even if only one member is left */
	struct hist_tree rows;
	/* The rows of all levels: as they lie in memory, and so that siblings are in order. */
	struct hist_rows by_arrival, by_place;
};

struct hist_view {
	const struct tally *tally;
	struct session *session;
	struct hist_view_options options;
	VECTOR(struct hists) hists; /* in the recording's order, empty ones included */
	struct row_map *index;
	uint64_t observed; /* the nanoseconds that its samples are of */
	bool has_symbol_part; /* some symbol holds it */
};

struct hist_view *hist_view__new(const struct tally *tally,
				 const struct hist_view_options *options);
void hist_view__delete(struct hist_view *view);
DEFINE_OWNED(hist_view)

/* Warns of the filter's items, and of a part of a symbol, that matched nothing. */
void hist_view__warn_unmatched(const struct hist_view *view);

/* In order; NULL at the end. Pass &hists->rows or &row->below. */
const struct hist_row *hist_tree__first(const struct hist_tree *tree);
const struct hist_row *hist_row__next(const struct hist_row *row);
/* The next row of a walk that visits each row before those below it, if 'descend' is set. */
const struct hist_row *hist_row__walk(const struct hist_row *row, bool descend);

/* For a walk over by_arrival: the row at an index, once the frame of a later one is being fetched.
 */
const struct hist_row *hists__row_by_arrival(const struct hists *hists, size_t index);

/* The period that is 100% for a member. */
uint64_t hists__total(const struct hists *hists, uint32_t member);
/*
 * A metric's sum for one member, and the same as a percentage of hists__total(). The share of a CPU
 * mode must be among the view's keys.
 */
uint64_t hist_row__metric(const struct hist_row *row, enum hist_key_kind metric, uint32_t member);
double hist_row__percent(const struct hist_row *row, enum hist_key_kind metric, uint32_t member);
/* How many CPUs it kept busy, with its children if they count. NaN if the event does not tell. */
double hist_row__cpus(const struct hist_row *row, uint32_t member);
/* Its own period as a time. NaN if it is none. */
double hist_row__seconds(const struct hist_row *row, uint32_t member);

/* What --percent-limit is held against: the leader's share, with its children if they count. */
static inline double hist_row__share(const struct hist_row *row)
{
	return hist_row__percent(row, HIST_KEY_CHILDREN, 0);
}
