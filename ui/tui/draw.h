/* Draws whole screens: the browser, and the bar that stands in for it while a file is read. */
#pragma once

#include "ui/tui/draw_title.h"

/* Changes nothing in the browser but the sizes of its windows. */
void draw_browser(struct terminal *terminal, struct browser *browser,
		  const struct title_facts *facts);

/* Both are in bytes; 'total' is 0 if it is not known. */
void draw_progress(struct terminal *terminal, const char *name, uint64_t done, uint64_t total);
