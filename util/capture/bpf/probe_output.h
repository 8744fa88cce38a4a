/* BPF programs write to each CPU's ring through an event whose samples hold only raw data. */
#pragma once

#include "util/base/cursor.h"
#include "util/capture/bpf/wait_records.h"
#include "util/runtime/python/records.h"

#include <linux/perf_event.h>

/* Turns a dummy event into that one. */
static inline void probe_output__configure(struct perf_event_attr *attr)
{
	attr->config = PERF_COUNT_SW_BPF_OUTPUT;
	attr->sample_type = PERF_SAMPLE_RAW;
	attr->disabled = attr->inherit = 0;
}

enum { PROBE_RECORD_AT = sizeof(struct perf_event_header) + sizeof(uint32_t) };

static inline bool probe_tag__is_pythons(uint32_t tag)
{
	return tag == PYTHON_STACK || tag == PYTHON_CODE;
}

/* For any record of a ring: its enum python_tag or probed_tag, or 0. */
static inline uint32_t record__probe_tag(const uint8_t *record)
{
	const uint32_t tag =
		load_u32(record) == PERF_RECORD_SAMPLE ? load_u32(record + PROBE_RECORD_AT) : 0;

	return probe_tag__is_pythons(tag) || tag == PROBED_WAIT || tag == PROBED_SUMS ||
			       tag == PROBED_THREAD || tag == PROBED_WAKER || tag == PROBED_NAME
		       ? tag
		       : 0;
}
