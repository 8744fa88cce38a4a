/* The records that a recorder adds to the kernel's, ours included, as the dump shows them. */
#pragma once

#include "util/data/record.h"

/* All that follows the name of the record's type. */
void dump_tool_record(const struct record *record, struct output *out);
