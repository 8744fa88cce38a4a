/* perf top as text: a header and a table for each event, at every refresh. */
#pragma once

#include "ui/cli/hist_options.h"
#include "ui/live/live_profile.h"

/* Returns after 'iterations' refreshes, unless that is 0; on a signal; or if the target exits. */
MUST_CHECK struct error *top__print(struct live_profile *profile,
				    const struct hist_options *options, uint64_t iterations,
				    struct command *command);
