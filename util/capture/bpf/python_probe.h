/* A BPF program that reads the frames of Python at the moment of each sample. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/error.h"
#include "util/base/vector.h"
#include "util/runtime/python/records.h"

#include <linux/perf_event.h>

struct python_probe;

/* It also does the job of uid_filter.h, unless 'uids' is NULL. */
MUST_CHECK struct error *python_probe__load(const struct u32_vector *uids, uint64_t seed,
					    struct python_probe **probe);
void python_probe__delete(struct python_probe *probe);

/* To be attached as a uid filter is. */
int python_probe__program(const struct python_probe *probe);
/* Turns a dummy event into the one through which it writes, which each CPU's ring needs. */
void python_probe__configure_output(struct perf_event_attr *attr);
void python_probe__set_output(const struct python_probe *probe, int cpu, int event_fd);

/* False if it knows too many. */
bool python_probe__add(const struct python_probe *probe, const struct python_process_key *key,
		       const struct python_process *process);
void python_probe__remove(const struct python_probe *probe, const struct python_process_key *key);

/* What it writes is a sample with only raw data. */
enum { PYTHON_RECORD_AT = sizeof(struct perf_event_header) + sizeof(uint32_t) };

/* For any record of a ring: its enum python_tag, or 0. */
static inline uint32_t record__python_tag(const uint8_t *record)
{
	const uint32_t tag =
		load_u32(record) == PERF_RECORD_SAMPLE ? load_u32(record + PYTHON_RECORD_AT) : 0;

	return tag == PYTHON_STACK || tag == PYTHON_CODE ? tag : 0;
}
