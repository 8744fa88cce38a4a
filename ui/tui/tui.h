/*
 * The browser as a command runs it. While a tui exists, what is logged is kept: the browser shows
 * it, and it is printed when the tui is deleted. The screen is taken over only when there is
 * something to draw. No other thread may be logging when a tui is made or deleted.
 */
#pragma once

#include "ui/cli/hist_options.h"

struct live_profile;
struct tui;

/* Settles --stdio and --tui. Without either, the browser is used if the terminal can show it. */
MUST_CHECK struct error *tui__choose(const struct command *command, bool stdio, bool tui,
				     bool *chosen);

/* Has a tally keep apart all that the browser can zoom into or sort by. */
void tui__add_attributes(const struct recording *recording, struct tally_options *options);

MUST_CHECK struct error *tui__new(struct command *command, struct tui **made);
void tui__delete(struct tui *tui);
DEFINE_OWNED(tui)

/* tally__read() under a progress bar. If the user leaves, the error is a quiet exit. */
MUST_CHECK struct error *tui__read(struct tui *tui, struct tally *tally, struct filter *filter);

/* Both return when the user leaves. 'options' are resolved; 'filters' are named in the title. */
MUST_CHECK struct error *tui__browse(struct tui *tui, const struct tally *tally,
				     const struct hist_options *options,
				     const struct filter_options *filters);
MUST_CHECK struct error *tui__watch(struct tui *tui, struct live_profile *profile,
				    const struct hist_options *options,
				    const struct filter_options *filters);
