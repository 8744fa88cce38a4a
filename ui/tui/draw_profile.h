/* Draws the rows and call trees of the browser's profile. */
#pragma once

#include "ui/tui/browser.h"
#include "ui/tui/screen/terminal.h"

/* Into the scroller's window, with the headings on the row above it. */
void draw_profile(struct terminal *terminal, const struct browser *browser);
