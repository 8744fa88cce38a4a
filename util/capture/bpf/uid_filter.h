/* A BPF program with which the kernel itself drops the samples of other users. */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

#include <linux/perf_event.h>

/* Loads a program that lets through only the samples of threads with one of these real uids. */
MUST_CHECK struct error *uid_filter__load(const struct u32_vector *uids, int *program);
/*
 * Whether an event can take it. On a tracepoint or a probe, a program would decide for every other
 * tracer on the machine as well.
 */
bool uid_filter__suits(const struct perf_event_attr *attr);
/* False and errno if the kernel refuses. */
MUST_CHECK bool uid_filter__attach(int program, int event_fd);
