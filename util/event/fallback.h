/* What to try next when the kernel refuses an event. util/event/open.h lists the steps. */
#pragma once

#include "util/base/log.h"
#include "util/event/evsel.h"
#include "util/system/permissions.h"

/*
 * Takes one step, for the errno 'code', and returns whether there was one. A change of event is a
 * warning if the user had chosen it.
 */
bool evsel__fall_back(struct evsel *evsel, int code, const struct permissions *permissions,
		      bool was_chosen, const struct log *log);
