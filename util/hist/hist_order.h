/*
 * Reduces a row's place in its view's order to a few words, so that comparing two rows touches no
 * name. Private to util/hist.
 */
#pragma once

#include "util/hist/hists.h"

/* Sets each row's 'order' to words from the arena: the first difference decides, lowest first. */
void hist_order__assign(const struct hist_view *view, struct hist_row *const *rows, size_t count,
			struct arena *arena);
