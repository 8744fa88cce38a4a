/*
 * The screen and the keyboard, through ncurses; no other file includes it. Once a terminal is open,
 * it is put back as it was however the program ends, short of SIGKILL.
 */
#pragma once

#include "ui/tui/screen/input.h"
#include "util/base/error.h"

#include <stdbool.h>

enum ink {
	INK_PLAIN,
	INK_STRONG,
	INK_FAINT,
	INK_HOT,
	INK_WARM,
	INK_ACCENT,
	INK_KERNEL,
	INK_WARNING,
	INK_TITLE,
	INK_TITLE_STRONG,
	INK_TITLE_FILTER,
	INK_TITLE_ALERT,
	INK_SELECTED,
	INK_SELECTED_BAR,
	INK_COUNT,
};

struct terminal;

/* Whether TERM names a terminal that can place its cursor. */
bool terminal__is_capable(void);

/* On standard input and output. LC_CTYPE decides whether it is drawn in UTF-8. */
MUST_CHECK struct error *terminal__open(bool color, struct terminal **opened);
void terminal__close(struct terminal *terminal);

/* Never waits: INPUT_NONE if nothing was typed. interrupt__wait() returns on a resize. */
struct input terminal__read(struct terminal *terminal);

struct terminal_size {
	int rows, columns;
};

struct terminal_size terminal__size(const struct terminal *terminal);
bool terminal__is_unicode(const struct terminal *terminal);

/* A picture is begun, written to, and shown; only what changed is sent. */
void terminal__begin(struct terminal *terminal);
/* Writes as much of a text as fits before column 'end', and returns the column after it. */
int terminal__write(struct terminal *terminal, int row, int column, int end, enum ink ink,
		    const char *text);
void terminal__show(struct terminal *terminal);
