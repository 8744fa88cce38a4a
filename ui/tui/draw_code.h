/* Draws an annotated function, with an arrow for the jump that is under the cursor. */
#pragma once

#include "ui/tui/code_view.h"
#include "ui/tui/screen/terminal.h"

/* Into the scroller's window, with the headings on the row above it. */
void draw_code(struct terminal *terminal, const struct code_view *view);
