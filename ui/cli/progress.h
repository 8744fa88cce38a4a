/* Reads a recording under a progress bar. */
#pragma once

#include "util/hist/tally.h"

/* tally__read(), with the bar on the session's log. */
MUST_CHECK struct error *progress__read(struct tally *tally, struct filter *filter);
