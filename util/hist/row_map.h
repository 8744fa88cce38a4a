/*
 * Which rows of a view each entry of a tally belongs to. Keys are evaluated once for each context
 * and once for each frame; a row is then a pair of small numbers. Private to util/hist.
 */
#pragma once

#include "util/hist/hists.h"

struct hist_slot {
	uint32_t hists, member; /* ID_NONE for an event that is in no histogram */
};

/* A row's own period in each CPU mode, and its busy period, in the order of their keys. */
struct mode_periods {
	uint64_t in[HIST_KEY_CPUS - HIST_KEY_KERNEL_SHARE + 1];
};

/* A row that an entry counts towards. */
struct row_hit {
	struct hist_row *row;
	uint32_t height; /* 0 for the entry's own row, 1 for the first frame of its stack, ... */
};

DEFINE_VECTOR(row_hits, struct row_hit);

/* The last class of contexts that a class of frames came with, and the row of the two. */
struct last_row {
	uint32_t context_class;
	struct hist_row *row;
} __attribute__((packed, aligned(4)));

struct row_map {
	struct hist_view *view;
	VECTOR(struct hist_slot) slot_by_event;
	VECTOR(struct hist_row *) rows; /* by id */
	struct arena arena; /* holds the rows */

	/* A class is a distinct tuple of the values of some keys. */
	struct intern_table classes;
	struct u32_vector class_by_context, class_by_frame;
	VECTOR(struct last_row) last_by_class;
	struct id_map row_by_classes; /* the rows that have been replaced there */
	bool filters_frames;
	bool counts_modes; /* few views show them, so they are not in the rows */
	VECTOR(struct mode_periods *) modes_by_row; /* one for each member */
	bool class_is_function; /* the keys of frames tell apart functions, no more and no less */
	uint32_t visits;

	/* Row N's entries are row_entries[first_entry[N]] up to that of row N + 1. */
	enum { LISTED_NONE, LISTED_HEAVY_ROWS, LISTED_ALL } listed;
	struct u64_vector first_entry;
	struct u32_vector row_entries;
	VECTOR(bool) is_frame_listed; /* if not empty, other frames lead to no listed row */
};

struct row_map *row_map__new(struct hist_view *view);
void row_map__delete(struct row_map *index);

/* A zeroed row in no tree, with a copy of 'values'. */
struct hist_row *row_map__add_row(struct row_map *index, const struct hists *hists,
				  const uint64_t *values);

static inline struct hist_slot row_map__slot(const struct row_map *index,
					     const struct tally_entry *entry)
{
	const struct tally_context *context =
		&index->view->tally->contexts.all.items[entry->context];

	return index->slot_by_event.items[context->sample.event->index];
}

/* Hiding unresolved samples takes them out of the totals too. */
static inline bool row_map__drops(const struct row_map *index, const struct tally_entry *entry)
{
	const struct hist_view *view = index->view;

	return view->options.hide_unresolved &&
	       !frames__symbol(&view->session->resolver.frames,
			       tally__path(view->tally, entry).frame);
}

/* Two that speed up a walk over all entries: one before it, and one before each few. */
void row_map__classify_all(struct row_map *index);
void row_map__prefetch(const struct row_map *index, const struct tally_entry *entries,
		       size_t count);

/* Replaces 'hits' with the distinct rows of an entry that pass the filters, adding new ones. */
void row_map__hits(struct row_map *index, const struct tally_entry *entry, struct row_hits *hits);
/* How many of an entry's frames come before the first through which it counts towards a row. */
uint32_t row_map__count_others(struct row_map *index, const struct hist_row *row,
			       const frame_id *frames, uint32_t count, bool from_end);
/* The same as frames__function(), mostly from a smaller table. */
frame_id row_map__function(const struct row_map *index, frame_id frame);

/* The leader's entries that count towards a row, by their place in the tally. */
size_t row_map__entries(struct row_map *index, const struct hist_row *row,
			const uint32_t **entries);
