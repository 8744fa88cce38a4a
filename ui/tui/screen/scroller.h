/* A cursor in a list, and the window onto the list that follows it. A zeroed one is empty. */
#pragma once

#include "ui/tui/screen/input.h"

#include <stdbool.h>
#include <stddef.h>

struct scroller {
	size_t count;
	size_t cursor; /* below 'count', or 0 */
	size_t top;
	int first_row, height; /* of the window, on the screen */
	bool has_no_cursor; /* the keys move the window itself */
};

void scroller__set_count(struct scroller *scroller, size_t count);
void scroller__set_window(struct scroller *scroller, int first_row, int height);
void scroller__move_to(struct scroller *scroller, size_t index);
/* The same, but a line that was out of sight comes to the middle of the window. */
void scroller__jump_to(struct scroller *scroller, size_t index);

/* Arrows, j and k, paging and the mouse. False for any other input. */
bool scroller__handle(struct scroller *scroller, struct input input);

/* The end of the lines in sight, which start at 'top'. */
size_t scroller__bottom(const struct scroller *scroller);
