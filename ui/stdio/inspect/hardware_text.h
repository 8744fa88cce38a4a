/* What a PMU says about a memory access or a branch, in upstream's words. */
#pragma once

#include "util/base/output.h"

#include <linux/perf_event.h>

/* "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A" */
void data_source__print(uint64_t source, struct output *out);

/* "COND", or "" if the type is not known. */
const char *branch__type_name(const struct perf_branch_entry *branch);
/* "SPEC_WRONG_PATH", or NULL if that is not known. */
const char *branch__speculation_name(const struct perf_branch_entry *branch);
/* From the third word of a branch entry: "P/-/-/4/COND/-". */
void branch_flags__print(uint64_t flags, struct output *out);

/* "4K", "2M"; "N/A" for 0. */
void page_size__print(uint64_t size, struct output *out);
