/* The option tables that fill in a recorder's settings, for ui/cli/record_options.h. */
#pragma once

#include "util/base/options.h"
#include "util/capture/plan/settings.h"

struct record_flags;

/* To be freed with free(). */
struct record_flags *record_flags__new(struct recorder_settings *settings);

void record_flags__add_basic(struct record_flags *flags, struct options *options);
void record_flags__add_rest(struct record_flags *flags, struct options *options);

/* After parsing: refuses options that contradict each other. */
MUST_CHECK struct error *record_flags__settle(struct record_flags *flags);
bool record_flags__is_dry_run(const struct record_flags *flags);
