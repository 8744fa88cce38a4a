#include "util/data/sample.h"

#define COMMON_FIELDS                                                                              \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |             \
	 PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW)

#define USUAL_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME) /* side by side */
#define UNUSUAL_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_STREAM_ID)

enum { WORD = sizeof(uint64_t), BRANCH_ENTRY_SIZE = 3 * WORD };

/* Gives a field that is present the next word, and returns its offset. */
static uint8_t place(uint8_t *next, uint64_t present)
{
	if (!present)
		return 0;
	*next += WORD;
	return *next - WORD;
}

static void plan_trailer(struct sample_plan *plan, uint64_t type)
{
	uint8_t back = WORD;
	const uint8_t identifier = place(&back, type & PERF_SAMPLE_IDENTIFIER);

	place(&back, type & PERF_SAMPLE_CPU);
	place(&back, type & PERF_SAMPLE_STREAM_ID);

	const uint8_t id = place(&back, type & PERF_SAMPLE_ID);

	plan->trailer_time = place(&back, type & PERF_SAMPLE_TIME);
	place(&back, type & PERF_SAMPLE_TID);
	plan->trailer_id = identifier ? identifier : id;
	plan->trailer_size = back - WORD;
}

void sample_plan__init(struct sample_plan *plan, const struct perf_event_attr *attr)
{
	const uint64_t type = attr->sample_type;
	uint8_t next = sizeof(struct perf_event_header);

	*plan = (struct sample_plan){};

	const uint8_t identifier = place(&next, type & PERF_SAMPLE_IDENTIFIER);

	plan->ip = place(&next, type & PERF_SAMPLE_IP);
	plan->tid = place(&next, type & PERF_SAMPLE_TID);
	plan->time = place(&next, type & PERF_SAMPLE_TIME);
	plan->addr = place(&next, type & PERF_SAMPLE_ADDR);

	const uint8_t id = place(&next, type & PERF_SAMPLE_ID);

	plan->id = identifier ? identifier : id;
	plan->stream_id = place(&next, type & PERF_SAMPLE_STREAM_ID);
	plan->cpu = place(&next, type & PERF_SAMPLE_CPU);
	plan->period = place(&next, type & PERF_SAMPLE_PERIOD);
	plan->fixed_size = next;
	if (attr->sample_id_all)
		plan_trailer(plan, type);
}

static uint64_t word_if(struct cursor *cursor, uint64_t present)
{
	return present ? cursor__u64(cursor) : 0;
}

static void decode_counters(struct sample_counters *counters, uint64_t format,
			    struct cursor *cursor)
{
	const bool has_id = format & PERF_FORMAT_ID;
	const uint32_t after_value = WORD * (has_id + !!(format & PERF_FORMAT_LOST));
	const uint8_t *first = cursor->at;
	const uint64_t head = cursor__u64(cursor);

	counters->time_enabled = word_if(cursor, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	counters->time_running = word_if(cursor, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	counters->stride = WORD + after_value;
	if (format & PERF_FORMAT_GROUP) {
		counters->count = head;
		counters->id_offset = has_id ? WORD : 0;
		counters->values = cursor__array(cursor, head, counters->stride);
	} else {
		counters->count = 1;
		counters->id_offset = has_id ? cursor->at - first : 0;
		counters->values = first;
		cursor__bytes(cursor, after_value);
	}
}

static void decode_branches(struct sample *sample, uint64_t branch_type, struct cursor *cursor)
{
	sample->branch_count = cursor__u64(cursor);
	sample->branch_hw_index = word_if(cursor, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);
	sample->branches = cursor__array(cursor, sample->branch_count, BRANCH_ENTRY_SIZE);
	if (branch_type & BRANCH_SAMPLE_COUNTERS)
		sample->branch_counters = cursor__array(cursor, sample->branch_count, WORD);
}

static void decode_registers(struct sample_registers *registers, uint64_t mask,
			     struct cursor *cursor)
{
	registers->abi = cursor__u64(cursor);
	if (registers->abi != PERF_SAMPLE_REGS_ABI_NONE) {
		registers->mask = mask;
		registers->values = cursor__array(cursor, __builtin_popcountll(mask), WORD);
	}
}

static void decode_stack(struct sample *sample, struct cursor *cursor)
{
	sample->stack_capacity = cursor__u64(cursor);
	sample->stack = cursor__bytes(cursor, sample->stack_capacity);
	if (!sample->stack_capacity)
		return;
	sample->stack_size = cursor__u64(cursor);
	if (sample->stack_size > sample->stack_capacity)
		cursor__fail(cursor);
}

static void decode_weight(struct sample *sample, uint64_t type, struct cursor *cursor)
{
	if (type & PERF_SAMPLE_WEIGHT) {
		sample->weight = cursor__u64(cursor);
	} else if (type & PERF_SAMPLE_WEIGHT_STRUCT) {
		sample->weight = cursor__u32(cursor);
		sample->weight2 = cursor__u16(cursor);
		sample->weight3 = cursor__u16(cursor);
	}
}

/* All that follows the raw data, in the order in which the kernel writes it. */
static void decode_tail(struct sample *sample, const struct perf_event_attr *attr,
			struct cursor *cursor)
{
	const uint64_t type = attr->sample_type;

	if (type & PERF_SAMPLE_BRANCH_STACK)
		decode_branches(sample, attr->branch_sample_type, cursor);
	if (type & PERF_SAMPLE_REGS_USER)
		decode_registers(&sample->user_registers, attr->sample_regs_user, cursor);
	if (type & PERF_SAMPLE_STACK_USER)
		decode_stack(sample, cursor);
	decode_weight(sample, type, cursor);
	sample->data_source = word_if(cursor, type & PERF_SAMPLE_DATA_SRC);
	sample->transaction = word_if(cursor, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		decode_registers(&sample->interrupt_registers, attr->sample_regs_intr, cursor);
	sample->physical_address = word_if(cursor, type & PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup_id = word_if(cursor, type & PERF_SAMPLE_CGROUP);
	sample->data_page_size = word_if(cursor, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = word_if(cursor, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	sample->aux_size = word_if(cursor, type & PERF_SAMPLE_AUX);
	cursor__bytes(cursor, sample->aux_size);
}

static void clear_rare_fields(struct sample *sample)
{
	const size_t start = offsetof(struct sample, has_rare_fields);

	if (UNLIKELY(sample->has_rare_fields))
		memset((char *)sample + start, 0, sizeof(*sample) - start);
}

static void decode_header(struct sample *sample, const uint8_t *record)
{
	sample->misc = load_u16(record + offsetof(struct perf_event_header, misc));
	sample->mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	sample->callchain_count = sample->raw_size = 0;
	sample->callchain = sample->raw = NULL;
	clear_rare_fields(sample);
}

static uint64_t planned(const uint8_t *record, uint8_t offset, uint64_t otherwise)
{
	return offset ? load_u64(record + offset) : otherwise;
}

static inline void decode_common(struct sample *sample, uint64_t type, struct cursor *cursor)
{
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sample->callchain_count = cursor__u64(cursor);
		sample->callchain = cursor__array(cursor, sample->callchain_count, WORD);
	}
	if (type & PERF_SAMPLE_RAW) {
		sample->raw_size = cursor__u32(cursor);
		sample->raw = cursor__bytes(cursor, sample->raw_size);
	}
}

/* Kept apart, so that the usual cursor stays in registers. */
__attribute__((noinline)) static bool decode_rare(struct sample *sample,
						  const struct perf_event_attr *attr,
						  const uint8_t *start, const uint8_t *end)
{
	struct cursor cursor = { start, end, false };

	sample->has_rare_fields = true;
	if (attr->sample_type & PERF_SAMPLE_READ)
		decode_counters(&sample->counters, attr->read_format, &cursor);
	decode_common(sample, attr->sample_type, &cursor);
	decode_tail(sample, attr, &cursor);
	return !cursor.overrun;
}

bool sample__decode(struct sample *restrict sample, const struct perf_event_attr *attr,
		    const struct sample_plan *plan, const uint8_t *record, size_t size)
{
	const uint64_t type = attr->sample_type;

	if (UNLIKELY(size < plan->fixed_size))
		return false;
	decode_header(sample, record);
	sample->id = planned(record, plan->id, 0);
	/* In one store: a load of both would stall after two. */
	memcpy(sample, &(uint64_t){ planned(record, plan->tid, UINT64_MAX) },
	       sizeof(struct task_ids));
	if (LIKELY((type & (USUAL_FIELDS | UNUSUAL_FIELDS)) == USUAL_FIELDS)) {
		const uint8_t *at = record + plan->ip;

		sample->ip = load_u64(at);
		sample->time = load_u64(at + (size_t)2 * WORD);
		sample->addr = sample->stream_id = 0;
	} else {
		sample->ip = planned(record, plan->ip, 0);
		sample->time = planned(record, plan->time, 0);
		sample->addr = planned(record, plan->addr, 0);
		sample->stream_id = planned(record, plan->stream_id, 0);
	}
	sample->cpu = plan->cpu ? load_u32(record + plan->cpu) : NO_CPU;
	sample->period = planned(record, plan->period, attr->sample_period);
	if (type & ~COMMON_FIELDS)
		return decode_rare(sample, attr, record + plan->fixed_size, record + size);

	struct cursor cursor = { record + plan->fixed_size, record + size, false };

	decode_common(sample, type, &cursor);
	return !cursor.overrun;
}

bool sample__decode_trailer(struct sample *sample, const struct perf_event_attr *attr,
			    const struct sample_plan *plan, const uint8_t *record, size_t size)
{
	const uint64_t type = attr->sample_id_all ? attr->sample_type : 0;

	if (size < sizeof(struct perf_event_header) + plan->trailer_size)
		return false;

	struct cursor cursor = cursor__over(record + size - plan->trailer_size, plan->trailer_size);

	decode_header(sample, record);
	sample->ip = sample->addr = 0;
	sample->period = 1;
	sample->pid = type & PERF_SAMPLE_TID ? (int32_t)cursor__u32(&cursor) : -1;
	sample->tid = type & PERF_SAMPLE_TID ? (int32_t)cursor__u32(&cursor) : -1;
	sample->time = word_if(&cursor, type & PERF_SAMPLE_TIME);
	sample->id = word_if(&cursor, type & PERF_SAMPLE_ID);
	sample->stream_id = word_if(&cursor, type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = type & PERF_SAMPLE_CPU ? (uint32_t)cursor__u64(&cursor) : NO_CPU;
	if (type & PERF_SAMPLE_IDENTIFIER)
		sample->id = cursor__u64(&cursor);
	return true;
}

bool sample_registers__get(const struct sample_registers *registers, unsigned int number,
			   uint64_t *value)
{
	if (!registers->values || number >= 64 || !(registers->mask >> number & 1))
		return false;

	const int before = __builtin_popcountll(registers->mask & ((1ULL << number) - 1));

	*value = load_u64(registers->values + before * WORD);
	return true;
}

uint64_t sample__kernel_callchain_count(const struct sample *sample)
{
	uint64_t count = 0;

	while (count < sample->callchain_count &&
	       load_u64(sample->callchain + count * sizeof(uint64_t)) != PERF_CONTEXT_USER)
		count++;
	return count;
}

struct cursor sample__user_callchain(const struct sample *sample)
{
	struct cursor chain =
		cursor__over(sample->callchain, sample->callchain_count * sizeof(uint64_t));

	cursor__array(&chain, sample__kernel_callchain_count(sample) + 1, sizeof(uint64_t));
	return chain;
}
