/* The rows of perf diff as JSON: an object on a line for each row and each side after the first. */
#pragma once

#include "util/hist/comparison.h"

void diff_json__print(const struct comparison *comparison, const char *const *files,
		      struct output *out);
