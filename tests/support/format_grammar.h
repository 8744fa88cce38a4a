/*
 * Makes up tracepoint formats that are well formed and senseless. Changing bytes at random hardly
 * ever gets past the syntax check, and so would leave libtraceevent and its plugins untried.
 */
#pragma once

#include "util/base/output.h"

/* Appends a line that names a subsystem, and then one format. */
void format_grammar__generate(uint64_t seed, struct output *out);
