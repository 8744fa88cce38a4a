/* What a PMU says about a branch, in upstream's words. */
#pragma once

#include "util/data/data_source.h"

#include <linux/perf_event.h>

/* "COND", or "" if the type is not known. */
const char *branch__type_name(const struct perf_branch_entry *branch);
/* "SPEC_WRONG_PATH", or NULL if that is not known. */
const char *branch__speculation_name(const struct perf_branch_entry *branch);
/* From the third word of a branch entry: "P/-/-/4/COND/-". */
void branch_flags__print(uint64_t flags, struct output *out);
