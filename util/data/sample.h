/*
 * Decodes PERF_RECORD_SAMPLE in place, by a plan that is computed once per event. Pointers lead
 * into the record and are unaligned: read through them with load_u64().
 */
#pragma once

#include "util/base/cursor.h"
#include "util/data/format.h"

#define NO_CPU UINT32_MAX

struct sample_registers {
	uint64_t abi; /* PERF_SAMPLE_REGS_ABI_NONE if there are none */
	uint64_t mask;
	const uint8_t *values; /* one for each bit of the mask */
};

/* The counters of PERF_SAMPLE_READ, one for each group member. */
struct sample_counters {
	uint64_t count;
	const uint8_t *values; /* the first counter's value */
	uint32_t stride;
	uint32_t id_offset; /* from a value to its id; 0 without ids */
	uint64_t time_enabled, time_running;
};

/* Fields that the event does not sample are 0, except for those noted. */
struct sample {
	int32_t pid, tid; /* -1 if absent */
	uint32_t cpu; /* NO_CPU if absent */
	uint16_t misc;
	uint8_t mode; /* PERF_RECORD_MISC_KERNEL, _USER, ... */
	uint64_t time;
	uint64_t id;
	uint64_t stream_id;
	uint64_t ip;
	uint64_t addr;
	uint64_t period; /* the event's fixed period if absent */
	uint64_t callchain_count;
	const uint8_t *callchain; /* addresses and PERF_CONTEXT_ markers, leaf first */
	uint32_t raw_size;
	const uint8_t *raw;

	/* The rest is rare, and cleared only when it was in use. */
	bool has_rare_fields;
	struct sample_counters counters;
	uint64_t branch_count;
	uint64_t branch_hw_index;
	const uint8_t *branches; /* struct perf_branch_entry, newest first */
	const uint8_t *branch_counters;
	struct sample_registers user_registers;
	uint64_t stack_size; /* the bytes of 'stack' that were in use */
	uint64_t stack_capacity; /* the bytes that the record holds */
	const uint8_t *stack;
	uint64_t weight;
	uint16_t weight2, weight3;
	uint64_t data_source;
	uint64_t transaction;
	struct sample_registers interrupt_registers;
	uint64_t physical_address;
	uint64_t cgroup_id;
	uint64_t data_page_size, code_page_size;
	uint64_t aux_size;
	const struct wait *wait; /* of an off-CPU sample, once that is complete */
};

/* Offsets from the start of a sample record; 0 for a field that is absent. */
struct sample_plan {
	uint8_t id, ip, tid, time, addr, stream_id, cpu, period;
	uint8_t fixed_size; /* where the fields of varying size begin */
	/* For the sample id that ends other records: its size, and offsets back from the end. */
	uint8_t trailer_size, trailer_time, trailer_id;
};

void sample_plan__init(struct sample_plan *plan, const struct perf_event_attr *attr);

/*
 * Both fail if the record is too short for its fields. 'sample' starts out zeroed, and is then
 * reused from call to call. The second fills in only the fields of a sample id.
 */
MUST_CHECK bool sample__decode(struct sample *sample, const struct perf_event_attr *attr,
			       const struct sample_plan *plan, const uint8_t *record, size_t size);
MUST_CHECK bool sample__decode_trailer(struct sample *sample, const struct perf_event_attr *attr,
				       const struct sample_plan *plan, const uint8_t *record,
				       size_t size);

struct task_ids {
	int32_t pid, tid;
};

/* Register 'number' of the architecture's perf_regs.h, if it was sampled. */
bool sample_registers__get(const struct sample_registers *registers, unsigned int number,
			   uint64_t *value);

/* How many entries of the callchain come before its marker of user space, and those after that. */
uint64_t sample__kernel_callchain_count(const struct sample *sample);
struct cursor sample__user_callchain(const struct sample *sample);
