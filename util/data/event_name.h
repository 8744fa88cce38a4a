/* A name for an event that was recorded without one. */
#pragma once

#include "util/data/format.h"

/* To be freed. */
char *event_name__from_attr(const struct perf_event_attr *attr);
