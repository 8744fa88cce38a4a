/*
 * The closing step of a recording. It reads the file back, and gathers the build-ids and symbols of
 * all that its samples, stacks and branches hit, so that it gives the same names anywhere.
 */
#pragma once

#include "util/base/log.h"
#include "util/data/recording.h"

/*
 * Sets FEATURE_BUILD_ID and FEATURE_EMBEDDED_SYMBOLS in 'into' from the flushed file at 'path', and
 * copies the binaries to the build-id cache unless 'no_cache' is set. Shows progress on a terminal.
 */
MUST_CHECK struct error *embed__run(const char *path, bool no_cache, const struct log *log,
				    struct recording *into);
