/* One description for several recordings, in which events of the same name are one. */
#pragma once

#include "util/data/recording.h"

/*
 * Adds what a recording has that the merged one lacks, which starts out zeroed, and ties the
 * recording's events to their counterparts. A failure says why it can only be read alone.
 * A merged one that takes no more events is left as it is.
 */
MUST_CHECK struct error *recording__merge(struct recording *merged, struct recording *recording);
