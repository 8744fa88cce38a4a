/* Writes along one row of the screen, and never past its end. */
#pragma once

#include "ui/tui/screen/terminal.h"

/* Each has a plain stand-in where the terminal is not in UTF-8. */
enum mark {
	MARK_CLOSED,
	MARK_OPEN,
	MARK_ELLIPSIS,
	MARK_HORIZONTAL,
	MARK_VERTICAL,
	MARK_BRANCH,
	MARK_TOP_LEFT,
	MARK_TOP_RIGHT,
	MARK_BOTTOM_LEFT,
	MARK_BOTTOM_RIGHT,
	MARK_UP,
	MARK_DOWN,
	MARK_TARGET,
	MARK_CARET,
};

struct pen {
	struct terminal *terminal;
	int row, column, end;
	bool is_selected; /* every ink gives way to that of the cursor */
};

/* At the left of a row. */
struct pen pen__at(struct terminal *terminal, int row);

static inline int pen__room(const struct pen *pen)
{
	return pen->end - pen->column;
}

void pen__text(struct pen *pen, enum ink ink, const char *text);
PRINTF_LIKE(3) void pen__printf(struct pen *pen, enum ink ink, const char *format, ...);
void pen__mark(struct pen *pen, enum ink ink, enum mark mark);
/* Spaces up to a column. */
void pen__pad(struct pen *pen, enum ink ink, int column);
/* At most 'width' columns, shortened in the middle. */
void pen__elided(struct pen *pen, enum ink ink, const char *text, int width);
/* Exactly 'width' columns, of which a part from 0 to 1 is filled. */
void pen__bar(struct pen *pen, enum ink ink, double part, int width);

enum { SHARE_FIGURE_WIDTH = 7 };

/* " 12.34%" in the ink of its size, in 'width' columns; then any bar, full at 'fullest' percent. */
void pen__share(struct pen *pen, double percent, int width, double fullest, int bar_width);
