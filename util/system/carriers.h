/* The processes that pass our output on: tracing them would make more output without end. */
#pragma once

#include "util/base/vector.h"

/* Appends the pids of those that read a pipe, or hold the other end of a terminal; and so on from
 * them. */
void carriers__find(int fd, struct u32_vector *pids);
