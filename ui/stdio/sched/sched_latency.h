/* Prints the table of "sched latency". */
#pragma once

#include "util/sched/latency.h"

void sched_latency__print(const struct sched_latency *latency, struct output *out);
