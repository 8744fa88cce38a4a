/* A box over the profile: a menu to choose from, or text to read. A zeroed panel is closed. */
#pragma once

#include "ui/tui/screen/scroller.h"
#include "util/base/text.h"

enum panel_purpose { PANEL_CLOSED, PANEL_TEXT, PANEL_ZOOMS, PANEL_ACTIONS };

struct panel_line {
	char *lead; /* a key or a figure, in a column of its own; may be empty */
	char *text;
	int input_code; /* in PANEL_ACTIONS, what choosing it does */
};

struct panel {
	enum panel_purpose purpose;
	const char *title;
	VECTOR(struct panel_line) lines;
	struct scroller scroller;
};

void panel__open(struct panel *panel, enum panel_purpose purpose, const char *title);
void panel__close(struct panel *panel);

/* Both texts are escaped already, and are copied. */
struct panel_line *panel__add(struct panel *panel, const char *lead, const char *text);
/* Adds the lines of a text, broken between words to fit 'width' columns. */
void panel__add_wrapped(struct panel *panel, const char *text, int width);
