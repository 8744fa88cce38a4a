#include "util/trace/calls.h"

#include "util/tracepoint/format.h"
#include "util/tracepoint/tracepoints.h"

struct call_event {
	enum { EVENT_UNSEEN, EVENT_OTHER, EVENT_CALLS, EVENT_ENTER, EVENT_EXIT } kind;
	const struct tracepoint_format *format;
	const struct tep_format_field *number, *values; /* the arguments, or the result */
};

struct file_name {
	uint32_t id;
	char *text;
};

struct open_call {
	int32_t tid;
	struct traced_call traced;
};

void call_reader__init(struct call_reader *reader, struct session *session)
{
	*reader = (struct call_reader){ session, .types = { &reader->type_names,
							    session->recording->arch } };
}

void call_reader__deinit(struct call_reader *reader)
{
	call_types__deinit(&reader->types);
	names__deinit(&reader->type_names);
	vector__for_each (name, &reader->names)
		free(name->text);
	vector__deinit(&reader->names);
	vector__deinit(&reader->events);
	vector__deinit(&reader->open);
	id_map__deinit(&reader->open_by_tid);
}

static struct call_event classify(struct session *session, const struct recorded_event *event)
{
	const struct tracepoint_format *format = tracepoints__format(session->tracepoints, event);
	const bool enters = format && strcmp(format->name, "raw_syscalls:sys_enter") == 0;

	if (event->attr.type == PERF_TYPE_SOFTWARE &&
	    event->attr.config == PERF_COUNT_SW_BPF_OUTPUT &&
	    strcmp(event->name, CALLS_EVENT_NAME) == 0)
		return (struct call_event){ EVENT_CALLS };
	if (!enters && !(format && strcmp(format->name, "raw_syscalls:sys_exit") == 0))
		return (struct call_event){ EVENT_OTHER };

	const struct call_event found = { enters ? EVENT_ENTER : EVENT_EXIT, format,
					  tracepoint_format__number(format, "id"),
					  enters ? tep_find_field(format->event, "args")
						 : tracepoint_format__number(format, "ret") };

	return found.number && found.values ? found : (struct call_event){ EVENT_OTHER };
}

static const struct call_event *event_of(struct call_reader *reader,
					 const struct recorded_event *event)
{
	vector__extend(&reader->events, (size_t)event->index + 1);

	struct call_event *known = &reader->events.items[event->index];

	if (UNLIKELY(known->kind == EVENT_UNSEEN))
		*known = classify(reader->session, event);
	return known;
}

bool call_reader__reads(struct call_reader *reader, const struct recorded_event *event)
{
	return event_of(reader, event)->kind != EVENT_OTHER;
}

bool call_reader__has_calls(struct call_reader *reader)
{
	vector__for_each (event, &reader->session->recording->events) {
		if (call_reader__reads(reader, *event))
			return true;
	}
	return false;
}

static struct call *give(struct call_reader *reader, const struct traced_call *traced,
			 bool has_arguments)
{
	reader->call =
		(struct call){ call_types__get(&reader->types, traced->number, traced->flags),
			       *traced, has_arguments };
	return &reader->call;
}

static void name_files(const struct call_reader *reader, struct call *call)
{
	for (uint32_t i = 0, taken = 0; i < call->type->parameter_count && taken < CALL_FILES;
	     i++) {
		const uint32_t id = call->type->parameters[i].role == ROLE_DESCRIPTOR
					    ? call->traced.files[taken++]
					    : 0;
		const struct file_name *name = &reader->names.items[id % FILE_NAME_SLOTS];

		if (id && name->id == id && *name->text)
			call->texts[i] = (struct call_text){ (const uint8_t *)name->text,
							     strlen(name->text) };
	}
}

static const struct call *take_call(struct call_reader *reader, const struct session_item *item)
{
	struct cursor raw = cursor__over(item->sample->fields->raw, item->sample->fields->raw_size);
	struct traced_call traced;

	if (!cursor__bytes(&raw, sizeof(traced))) {
		damage__add_record(&reader->session->damage, item->record);
		return NULL;
	}
	memcpy(&traced, item->sample->fields->raw, sizeof(traced));

	struct call *call = give(reader, &traced, true);

	for (uint32_t i = 0; i < traced.text_count && !raw.overrun; i++) {
		const uint8_t argument = cursor__u8(&raw), is_cut = cursor__u8(&raw);
		const uint16_t size = cursor__u16(&raw);
		const struct call_text text = { cursor__bytes(&raw, size), size, is_cut };

		if (argument < CALL_ARGUMENTS)
			call->texts[argument] = text;
	}
	if (reader->names.count)
		name_files(reader, call);
	return call;
}

static bool take_open(struct call_reader *reader, int32_t tid, struct traced_call *traced)
{
	const uint32_t index = id_map__get(&reader->open_by_tid, (uint32_t)tid);

	if (index == ID_NONE)
		return false;
	*traced = reader->open.items[index].traced;
	reader->open.items[index] = reader->open.items[--reader->open.count];
	id_map__set(&reader->open_by_tid, (uint32_t)reader->open.items[index].tid, index);
	id_map__remove(&reader->open_by_tid, (uint32_t)tid);
	return true;
}

static int64_t signed_field(struct payload payload, const struct tep_format_field *field)
{
	const uint64_t value = payload__number(payload, field);

	return field->size == sizeof(int32_t) ? (int32_t)value : (int64_t)value;
}

static const struct call *take_entry(struct call_reader *reader,
				     const struct resolved_sample *sample,
				     struct traced_call traced, struct payload arguments)
{
	const uint32_t width = arguments.size / CALL_ARGUMENTS;

	for (uint32_t i = 0; width >= sizeof(uint32_t) && i < CALL_ARGUMENTS; i++)
		traced.arguments[i] = width < sizeof(uint64_t)
					      ? load_u32(arguments.bytes + i * width)
					      : load_u64(arguments.bytes + i * width);
	take_open(reader, sample->tid, &(struct traced_call){});
	if (call_types__get(&reader->types, traced.number, traced.flags)->traits &
	    CALL_NEVER_RETURNS) {
		traced.flags |= CALL_HAS_NO_END;
		return give(reader, &traced, true);
	}
	id_map__set(&reader->open_by_tid, (uint32_t)sample->tid, reader->open.count);
	vector__push(&reader->open, (struct open_call){ sample->tid, traced });
	return NULL;
}

/* A return from a signal handler ends without a number, and an exec may change the numbering. */
static const struct call *take_exit(struct call_reader *reader,
				    const struct resolved_sample *sample, struct traced_call late)
{
	struct traced_call traced;

	if (take_open(reader, sample->tid, &traced) &&
	    (traced.number == late.number || late.number < 0 ||
	     (traced.flags != late.flags && !late.result))) {
		traced.result = late.result;
		traced.duration = sample->time - MIN(traced.start, sample->time);
		return give(reader, &traced, true);
	}
	late.flags |= CALL_HAS_NO_START;
	if (late.number < 0 ||
	    (!late.result &&
	     call_types__get(&reader->types, late.number, late.flags)->traits & CALL_FORKS))
		return NULL;
	return give(reader, &late, false);
}

static const struct call *take_sample(struct call_reader *reader, const struct session_item *item)
{
	const struct resolved_sample *sample = item->sample;
	const struct call_event *event = event_of(reader, sample->event);
	const struct payload payload = { sample->fields->raw, sample->fields->raw_size };

	if (event->kind == EVENT_CALLS)
		return take_call(reader, item);
	if (event->kind == EVENT_OTHER || !payload__fits(payload, event->format))
		return NULL;

	const bool is_narrow = sample->event->attr.sample_type & PERF_SAMPLE_REGS_USER &&
			       sample->fields->user_registers.abi == PERF_SAMPLE_REGS_ABI_32;
	struct traced_call traced = { sample->time,
				      .number = (int32_t)signed_field(payload, event->number),
				      .flags = is_narrow ? CALL_IS_NARROW : 0 };

	if (event->kind == EVENT_ENTER)
		return take_entry(reader, sample, traced, payload__array(payload, event->values));
	traced.result = signed_field(payload, event->values);
	return take_exit(reader, sample, traced);
}

static bool take_name(struct call_reader *reader, struct cursor payload)
{
	const uint32_t id = cursor__u32(&payload);

	vector__extend(&reader->names, FILE_NAME_SLOTS);

	struct file_name *name = &reader->names.items[id % FILE_NAME_SLOTS];

	free(name->text);
	*name = (struct file_name){ id, xstrdup(cursor__string(&payload)) };
	return !payload.overrun;
}

static void take_record(struct call_reader *reader, const struct record *record)
{
	struct cursor payload;
	struct task_record exit;
	const enum private_kind kind = record__as_private(record, &payload);

	if ((kind == PRIVATE_CALL_TYPE && !call_types__add_record(&reader->types, payload)) ||
	    (kind == PRIVATE_FILE_NAME && !take_name(reader, payload)))
		damage__add_record(&reader->session->damage, record);
	if (record->type == PERF_RECORD_EXIT && record__as_task(record, &exit))
		take_open(reader, exit.tid, &(struct traced_call){});
	/* An exit that comes next may be that of another call. */
	if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES) {
		reader->open.count = 0;
		id_map__deinit(&reader->open_by_tid);
	}
}

const struct call *call_reader__take(struct call_reader *reader, const struct session_item *item)
{
	if (item->kind == SESSION_RECORD)
		take_record(reader, item->record);
	return item->kind == SESSION_SAMPLE ? take_sample(reader, item) : NULL;
}
