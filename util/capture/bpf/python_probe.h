/* A BPF program that reads the frames of Python at the moment of each sample. */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"
#include "util/capture/bpf/probe_output.h"

struct python_probe;

/* It also does the job of uid_filter.h, unless 'uids' is NULL. */
MUST_CHECK struct error *python_probe__load(const struct u32_vector *uids, uint64_t seed,
					    struct python_probe **probe);
void python_probe__delete(struct python_probe *probe);

/* To be attached as a uid filter is. */
int python_probe__program(const struct python_probe *probe);
void python_probe__set_output(const struct python_probe *probe, int cpu, int event_fd);

/* False if it knows too many. */
bool python_probe__add(const struct python_probe *probe, const struct python_process_key *key,
		       const struct python_process *process);
void python_probe__remove(const struct python_probe *probe, const struct python_process_key *key);
