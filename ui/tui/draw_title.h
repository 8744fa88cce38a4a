/* Draws the top of the browser: what is shown, of what, and through which filters. */
#pragma once

#include "ui/live/live_profile.h"
#include "ui/tui/browser.h"
#include "ui/tui/screen/terminal.h"

/* What the title says that the browser does not know. */
struct title_facts {
	const char *command; /* "top" */
	const struct filter_options *filters;
	const struct live_profile *live; /* or NULL */
};

/* Takes as many rows as it needs, up to 'most_rows', and returns their number. */
int draw_title(struct terminal *terminal, const struct browser *browser,
	       const struct title_facts *facts, int most_rows);
