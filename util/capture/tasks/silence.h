/* Why a recording has no samples. */
#pragma once

#include "util/capture/tasks/task_filter.h"

/* The likely cause and its remedy, as a warning; NULL if no event takes samples. */
struct error *silence__explain(const struct task_filter *filter, bool was_enabled);
