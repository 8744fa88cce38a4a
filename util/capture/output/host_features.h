/* The feature sections that describe this machine and this run of the program. */
#pragma once

#include "util/data/recording.h"

/*
 * Adds them to a recording that has its events, with the formats of its tracepoints and the clock
 * that they use. What this machine does not reveal is left out; missing formats are an error.
 * 'omitted_words' are taken off the end of our command line.
 */
MUST_CHECK struct error *host_features__add(struct recording *recording, uint32_t omitted_words);
