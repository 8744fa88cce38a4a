/* The names of the flags and choices that system calls take, without their prefixes. */
#pragma once

#include "util/trace/parameters.h"

/* NULL for a parameter that has none. */
const struct constant *constants__of(const char *call, const char *parameter);
void constants__print(const struct constant *constants, uint64_t value, struct output *out);
