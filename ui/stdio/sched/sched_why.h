/* Prints "sched why": the worst waits for a CPU, and who caused the delay in all. */
#pragma once

#include "util/sched/culprits.h"

void culprits__print(const struct culprits *culprits, struct output *out);
