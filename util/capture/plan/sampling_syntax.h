/* The words that the options of a recording take. Letter case and spaces do not count. */
#pragma once

#include "util/capture/plan/settings.h"

/* Adds a list such as "any_call,u". Without a kind of branch in it, that is "any". */
MUST_CHECK struct error *branch_filter__parse(const char *text, uint64_t *filter);
/* A list of this architecture's register names; NULL for all of them. */
MUST_CHECK struct error *registers__parse(const char *text, uint64_t *mask);
/* "monotonic", "CLOCK_MONOTONIC_RAW", ... or a number. */
MUST_CHECK struct error *clock__parse(const char *text, clockid_t *clock);
MUST_CHECK struct error *uid_method__parse(const char *text, enum uid_method *method);

/* -m: a number of pages, or a size with its unit. It is rounded up to a power of two. */
MUST_CHECK struct error *ring_pages__parse(const char *text, uint64_t *pages);
/* -D: milliseconds before the events are enabled, -1 for never, or spans such as "10-20,50-90". */
MUST_CHECK struct error *delay__parse(const char *text, struct recorder_settings *settings);
/* --switch-output: "signal", a size ("1M") or a time ("1m"), or several with commas. */
MUST_CHECK struct error *switch_output__parse(const char *text, struct output_settings *settings);
/* An age, a size or both: "7d,5G". */
MUST_CHECK struct error *keep__parse(const char *text, struct output_settings *settings);
