#include "util/data/record.h"

#include <sys/mman.h>

enum { HEADER_SIZE = sizeof(struct perf_event_header) };

/* A word at 'offset' from the start of a sample, or from the end of any other record; or 0. */
static uint64_t identifying_word(const struct record *record, uint8_t in_sample, uint8_t in_trailer)
{
	if (record->type == PERF_RECORD_SAMPLE) {
		const bool fits = in_sample && in_sample + sizeof(uint64_t) <= record->size;

		return fits ? load_u64(record->bytes + in_sample) : 0;
	}

	const bool fits = in_trailer && in_trailer + HEADER_SIZE <= record->size;

	return fits ? load_u64(record->bytes + record->size - in_trailer) : 0;
}

/* All events keep their id in the same place. Synthesized records have the id 0. */
static const struct recorded_event *find_event(const struct record *record,
					       const struct recording *recording)
{
	if (recording->events.count <= 1)
		return recording->events.count ? recording->events.items[0] : NULL;

	const struct recorded_event *first = recording->events.items[0];
	const uint64_t id = identifying_word(record, first->plan.id, first->plan.trailer_id);

	return id ? recording__event_by_id(recording, id) : first;
}

static uint64_t private_time(const struct record *record)
{
	struct cursor payload;

	if (record__as_private(record, &payload) == PRIVATE_NONE)
		return 0;
	return load_u64(record->bytes + offsetof(struct private_header, time));
}

void record__init(struct record *record, const struct recording *recording, const uint8_t *bytes)
{
	record->bytes = bytes;
	record->ids = (struct task_ids){ -1, -1 };
	record->type = load_u32(bytes);
	record->misc = load_u16(bytes + offsetof(struct perf_event_header, misc));
	record->size = load_u16(bytes + offsetof(struct perf_event_header, size));
	if (UNLIKELY(record->type >= RECORD_FIRST_TOOL_TYPE)) {
		record->event = NULL;
		record->time = private_time(record);
		return;
	}

	const struct recorded_event *event = find_event(record, recording);

	record->event = event;
	record->time =
		event ? identifying_word(record, event->plan.time, event->plan.trailer_time) : 0;
	if (LIKELY(record->type == PERF_RECORD_SAMPLE && event && event->plan.tid &&
		   record->size >= event->plan.fixed_size))
		memcpy(&record->ids, bytes + event->plan.tid, sizeof(record->ids));
	if (UNLIKELY(record->time == UINT64_MAX))
		record->time = 0;
}

bool record__sample_id(const struct record *record, struct sample *sample)
{
	const struct recorded_event *event = record->event;

	return event && event->attr.sample_id_all &&
	       sample__decode_trailer(sample, &event->attr, &event->plan, record->bytes,
				      record->size);
}

const char *record_type__name(uint32_t type)
{
#define KERNEL(name) [PERF_RECORD_##name] = #name
#define OTHER(name) [RECORD_##name] = #name
	static const char *const names[] = {
		KERNEL(MMAP),
		KERNEL(LOST),
		KERNEL(COMM),
		KERNEL(EXIT),
		KERNEL(THROTTLE),
		KERNEL(UNTHROTTLE),
		KERNEL(FORK),
		KERNEL(READ),
		KERNEL(SAMPLE),
		KERNEL(MMAP2),
		KERNEL(AUX),
		KERNEL(ITRACE_START),
		KERNEL(LOST_SAMPLES),
		KERNEL(SWITCH),
		KERNEL(SWITCH_CPU_WIDE),
		KERNEL(NAMESPACES),
		KERNEL(KSYMBOL),
		KERNEL(BPF_EVENT),
		KERNEL(CGROUP),
		KERNEL(TEXT_POKE),
		KERNEL(AUX_OUTPUT_HW_ID),
		OTHER(CALLCHAIN_DEFERRED),
		OTHER(ATTR),
		OTHER(EVENT_TYPE),
		OTHER(TRACING_DATA),
		OTHER(BUILD_ID),
		OTHER(FINISHED_ROUND),
		OTHER(ID_INDEX),
		OTHER(AUXTRACE_INFO),
		OTHER(AUXTRACE),
		OTHER(AUXTRACE_ERROR),
		OTHER(THREAD_MAP),
		OTHER(CPU_MAP),
		OTHER(STAT_CONFIG),
		OTHER(STAT),
		OTHER(STAT_ROUND),
		OTHER(EVENT_UPDATE),
		OTHER(TIME_CONV),
		OTHER(FEATURE),
		OTHER(COMPRESSED),
		OTHER(FINISHED_INIT),
		OTHER(COMPRESSED2),
	};
#undef KERNEL
#undef OTHER

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}

/* A build-id begins with its size, which is 20 or else is followed by bytes that look random. */
bool record__has_stray_build_id_bit(const struct record *record)
{
	enum { BEFORE_IDENTITY = 32, MINOR_LIMIT = 1 << 20 };
	struct cursor body = record__body(record);

	if (record->type != PERF_RECORD_MMAP2 || !(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) ||
	    !record->event || record->event->attr.build_id)
		return false;
	cursor__bytes(&body, BEFORE_IDENTITY);
	return cursor__u32(&body) != BUILD_ID_MAX_SIZE && cursor__u32(&body) < MINOR_LIMIT;
}

static void read_file_identity(const struct record *record, struct cursor *body,
			       struct mmap_record *view)
{
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID &&
	    !record__has_stray_build_id_bit(record)) {
		const uint8_t size = (uint8_t)cursor__u32(body);
		const uint8_t *bytes = cursor__bytes(body, BUILD_ID_MAX_SIZE);

		if (bytes && size <= BUILD_ID_MAX_SIZE) {
			view->build_id.size = size;
			memcpy(view->build_id.bytes, bytes, size);
		}
		return;
	}
	view->major = cursor__u32(body);
	view->minor = cursor__u32(body);
	view->inode = cursor__u64(body);
	view->inode_generation = cursor__u64(body);
}

bool record__as_mmap(const struct record *record, struct mmap_record *view)
{
	struct cursor body = record__body(record);

	*view = (struct mmap_record){ .mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
				      .time = record->time };
	view->pid = (int32_t)cursor__u32(&body);
	view->tid = (int32_t)cursor__u32(&body);
	view->start = cursor__u64(&body);
	view->length = cursor__u64(&body);
	view->file_offset = cursor__u64(&body);
	if (record->type == PERF_RECORD_MMAP2) {
		read_file_identity(record, &body, view);
		view->protection = cursor__u32(&body);
		view->flags = cursor__u32(&body);
	} else if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA)) {
		view->protection = PROT_EXEC;
	}
	view->path = cursor__string(&body);
	return !body.overrun;
}

bool record__as_comm(const struct record *record, struct comm_record *view)
{
	struct cursor body = record__body(record);

	view->pid = (int32_t)cursor__u32(&body);
	view->tid = (int32_t)cursor__u32(&body);
	view->exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	view->comm = cursor__string(&body);
	return !body.overrun;
}

bool record__as_task(const struct record *record, struct task_record *view)
{
	struct cursor body = record__body(record);

	view->pid = (int32_t)cursor__u32(&body);
	view->parent_pid = (int32_t)cursor__u32(&body);
	view->tid = (int32_t)cursor__u32(&body);
	view->parent_tid = (int32_t)cursor__u32(&body);
	view->time = cursor__u64(&body);
	return !body.overrun;
}

bool record__as_cgroup(const struct record *record, struct cgroup_record *view)
{
	struct cursor body = record__body(record);

	view->id = cursor__u64(&body);
	view->path = cursor__string(&body);
	return !body.overrun;
}

bool record__as_lost(const struct record *record, struct lost_record *view)
{
	struct cursor body = record__body(record);

	view->id = record->type == PERF_RECORD_LOST ? cursor__u64(&body) : 0;
	view->count = cursor__u64(&body);
	view->was_filtered = record->type == PERF_RECORD_LOST_SAMPLES &&
			     record->misc & LOST_SAMPLES_MISC_FILTERED;
	return !body.overrun;
}

bool record__as_switch(const struct record *record, struct switch_record *view)
{
	struct cursor body = record__body(record);

	view->out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	view->preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	view->cpu_wide = record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	view->other_pid = view->cpu_wide ? (int32_t)cursor__u32(&body) : 0;
	view->other_tid = view->cpu_wide ? (int32_t)cursor__u32(&body) : 0;
	return !body.overrun;
}

bool record__as_ksymbol(const struct record *record, struct ksymbol_record *view)
{
	struct cursor body = record__body(record);

	view->start = cursor__u64(&body);
	view->length = cursor__u32(&body);
	view->type = cursor__u16(&body);
	view->flags = cursor__u16(&body);
	view->name = cursor__string(&body);
	return !body.overrun;
}

enum private_kind record__as_private(const struct record *record, struct cursor *payload)
{
	struct private_header header;

	if (record->type != RECORD_EVENT_TYPE || record->size < sizeof(header))
		return PRIVATE_NONE;
	memcpy(&header, record->bytes, sizeof(header));
	if (memcmp(header.magic, PRIVATE_MAGIC, sizeof(header.magic)) != 0)
		return PRIVATE_NONE;

	struct cursor rest =
		cursor__over(record->bytes + sizeof(header), record->size - sizeof(header));

	*payload = cursor__slice(&rest, header.payload_size);
	return header.kind;
}

void private_record__append(struct output *out, enum private_kind kind, uint64_t time,
			    const void *payload, size_t size)
{
	const size_t used = sizeof(struct private_header) + size;
	const size_t padded = MAX(roundup(used, 8), (size_t)PRIVATE_RECORD_MIN_SIZE);
	const struct private_header header = {
		.header = { .type = RECORD_EVENT_TYPE, .size = (uint16_t)padded },
		.magic = PRIVATE_MAGIC,
		.time = time,
		.kind = kind,
		.payload_size = (uint32_t)size,
	};

	output__bytes(out, &header, sizeof(header));
	output__bytes(out, payload, size);
	output__repeat(out, 0, (int64_t)(padded - used));
}
