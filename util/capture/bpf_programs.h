/* What the recorder wants of BPF: a filter by user, and the addresses of loaded programs. */
#pragma once

#include "util/capture/synthesis.h"

/* Loads a program that lets through only the samples of threads with one of these real uids. */
MUST_CHECK struct error *uid_filter__load(const struct u32_vector *uids, int *program);
/*
 * Whether an event can take it. On a tracepoint or a probe, a program would decide for every other
 * tracer on the machine as well.
 */
bool uid_filter__suits(const struct perf_event_attr *attr);
/* False and errno if the kernel refuses. */
MUST_CHECK bool uid_filter__attach(int program, int event_fd);

/* A ksymbol record for each function of the programs that are loaded now, if we may see them. */
void synthesis__bpf_programs(struct synthesis *synthesis);
