/*
 * Which rows of a view each entry of a tally belongs to. Keys are evaluated once for each context
 * and once for each frame; a row is then a pair of small numbers. Private to util/hist.
 */
#pragma once

#include "util/hist/hists.h"

struct hist_seat {
	uint32_t hists, member; /* ID_NONE for an event that is in no histogram */
};

/* A row that an entry is charged to. */
struct hist_charge {
	struct hist_row *row;
	uint32_t height; /* 0 for the entry's own row, 1 for the first frame of its stack, ... */
};

DEFINE_VECTOR(hist_charges, struct hist_charge);

struct frame_note {
	uint32_t class;
	uint32_t context_class; /* the last that it was charged with, ... */
	struct hist_row *row; /* ... and the row that they made */
};

struct hist_index {
	struct hist_view *view;
	VECTOR(struct hist_seat) seat_by_event;
	VECTOR(struct hist_row *) rows; /* by id */
	struct arena arena; /* holds the rows */

	/* A class is a distinct tuple of the values of some keys. */
	struct intern_table classes;
	struct u32_vector class_by_context;
	struct frame_note *by_frame;
	struct pair_map row_by_classes; /* that of the frame, then that of the context */
	bool filters_frames;
	bool class_is_function; /* the keys of frames tell apart functions, no more and no less */
	uint32_t visits;

	/* Row N's entries are row_entries[first_entry[N]] up to that of row N + 1. */
	enum { LISTED_NONE, LISTED_HEAVY_ROWS, LISTED_ALL } listed;
	struct u64_vector first_entry;
	struct u32_vector row_entries;
	VECTOR(bool) is_class_wanted; /* if not empty, frames of other classes are passed over */
};

struct hist_index *hist_index__new(struct hist_view *view);
void hist_index__delete(struct hist_index *index);

/* A zeroed row in no tree, with a copy of 'values'. */
struct hist_row *hist_index__add_row(struct hist_index *index, const struct hists *hists,
				     const uint64_t *values);

static inline struct hist_seat hist_index__seat(const struct hist_index *index,
						const struct tally_entry *entry)
{
	const struct tally_context *context = &index->view->tally->contexts.items[entry->context];

	return index->seat_by_event.items[context->sample.event->index];
}

/* Hiding unresolved samples takes them out of the totals too. */
static inline bool hist_index__drops(const struct hist_index *index,
				     const struct tally_entry *entry)
{
	const struct hist_view *view = index->view;

	return view->options.hide_unresolved &&
	       !frames__symbol(&view->session->frames, tally__path(view->tally, entry).frame);
}

/* For a walk over the tally's entries by steps of 1 or -1: fetches what the next will need. */
void hist_index__prefetch(const struct hist_index *index, size_t entry, int step);

/* Replaces 'charges' with the distinct rows of an entry that pass the filters, adding new ones. */
void hist_index__charges(struct hist_index *index, const struct tally_entry *entry,
			 struct hist_charges *charges);
/* Whether an entry that is charged to a row is so through this frame. */
bool hist_index__is_frame_of(struct hist_index *index, const struct hist_row *row, frame_id frame);

/* The leader's entries that are charged to a row, by their place in the tally. */
size_t hist_index__entries(struct hist_index *index, const struct hist_row *row,
			   const uint32_t **entries);
