/*
 * The browser's state: which view of a tally is shown, where the cursor is, and what is open over
 * it. Nothing here knows of a terminal: bindings.h changes it, and draw.h shows it.
 */
#pragma once

#include "ui/cli/hist_options.h"
#include "ui/live/live_profile.h"
#include "ui/tui/code_view.h"
#include "ui/tui/outline.h"
#include "ui/tui/screen/panel.h"
#include "ui/tui/screen/prompt.h"
#include "ui/tui/zoom.h"

struct browser {
	const struct tally *tally;
	const struct table_style *style;
	struct live_controls *live; /* NULL for a recording */

	/* What is asked for. */
	struct hist_keys_request keys;
	char *typed_sort; /* keys.sort, once the user has changed it */
	struct hist_view_options view_options;
	const struct name *zoom_labels[HIST_MAX_ZOOMS];
	struct outline_options outline_options;
	char search[PROMPT_SIZE];
	uint32_t event; /* the histogram of the view that is shown */

	/* What follows from that. */
	struct hist_view *view;
	struct outline outline;
	struct scroller scroller;
	size_t opening_line; /* where the cursor was put */

	/* What lies over it, from the bottom up. */
	struct code_view code;
	char sought[PROMPT_SIZE]; /* in the code */
	struct panel panel;
	struct zoom_choices zoom_choices; /* those in the panel */
	struct prompt prompt;
	struct output notice; /* a line that stays until the next key */

	struct output messages; /* all that was logged */
	size_t unread_warnings;
	char *opening_note; /* the last note that was logged, until there is a sample to show */
	int width; /* of the screen */
	bool is_done;
};

/* The arguments must outlive the browser, which must not move. 'options' are resolved. */
void browser__init(struct browser *browser, const struct tally *tally,
		   const struct hist_options *options, struct live_controls *live);
void browser__deinit(struct browser *browser);

/* Call once the tally has changed. A cursor that was not moved goes to the first telling line; any
 * other follows its own. */
void browser__reload(struct browser *browser);
/* live_profile__sweep() on the profile that is shown, and a reload. */
void browser__sweep(struct browser *browser, struct live_profile *profile);
/* Call once the view's options have changed, or only those of the outline. */
void browser__update_view(struct browser *browser);
void browser__update_outline(struct browser *browser);

/* Both are NULL if there is none. */
const struct hists *browser__hists(const struct browser *browser);
const struct outline_line *browser__line(const struct browser *browser);

/* A frame of the one function that a line stands for, or ID_NONE. */
frame_id browser__function(const struct browser *browser, const struct outline_line *line);

/* Whether samples were kept apart by an attribute. */
bool browser__counts_by(const struct browser *browser, const struct attribute *attribute);

/* After an error nothing has changed. */
MUST_CHECK struct error *browser__set_keys(struct browser *browser,
					   struct hist_keys_request request);
MUST_CHECK struct error *browser__sort_by(struct browser *browser, const char *text);
void browser__search(struct browser *browser, const char *text);

/* Whether a histogram is one to switch to; and the switch, which says if there was another. */
bool browser__offers_event(const struct browser *browser, uint32_t event);
bool browser__switch_event(struct browser *browser, bool backwards);

void browser__zoom_in(struct browser *browser, const struct zoom_choice *choice);
/* Undoes the zoom on an attribute, or for NULL the latest. False if there was none. */
bool browser__zoom_out(struct browser *browser, const struct attribute *attribute);

PRINTF_LIKE(2) void browser__notify(struct browser *browser, const char *format, ...);
/* Shows an error with its hint, deletes it, and ignores NULL. */
void browser__complain(struct browser *browser, struct error *error);
/* Takes whole lines of the log. */
void browser__add_messages(struct browser *browser, const char *lines);
