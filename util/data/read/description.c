#include "util/data/read/description.h"

#include "util/data/read/file_header.h"

#include <inttypes.h>

bool record__describes(const struct record *record)
{
	struct cursor payload;

	switch (record->type) {
	case RECORD_EVENT_TYPE:
		return record__as_private(record, &payload) == PRIVATE_FORMAT ||
		       record__as_private(record, &payload) == PRIVATE_WALL_CLOCK;
	case RECORD_ATTR:
	case RECORD_TRACING_DATA:
	case SIMPLEPERF_TRACING_DATA:
	case RECORD_BUILD_ID:
	case RECORD_EVENT_UPDATE:
	case RECORD_FEATURE:
		return true;
	default:
		return false;
	}
}

/* perf writes tracing data after the record, and simpleperf inside it. */
struct error *description__payload_size(const struct input *input, const struct record *record,
					uint32_t *size)
{
	struct cursor body = record__body(record);
	const uint32_t claimed = cursor__u32(&body);

	*size = record->type == RECORD_TRACING_DATA && claimed > cursor__left(&body) ? claimed : 0;
	if (*size > MAX_FEATURE_SIZE || *size > input->size)
		return input__damaged(input, record->offset,
				      "the tracing data is larger than can be");
	return NULL;
}

static struct error *take_attr(const struct input *input, const struct record *record,
			       struct recording *recording)
{
	struct cursor body = record__body(record);
	struct cursor peek = body;
	struct recorded_event *event = NULL;

	cursor__u32(&peek);

	const uint32_t size = cursor__u32(&peek);
	const uint8_t *attr = cursor__bytes(&body, size);

	if (!attr)
		return input__damaged(input, record->offset, "an event is larger than its record");

	struct error *error = recording__add_event(recording, attr, size, &event);

	while (!error && cursor__left(&body) >= sizeof(uint64_t))
		error = recording__add_id(recording, event, cursor__u64(&body));
	return error__wrap(error, "%s at offset %#" PRIx64, input->name, record->offset);
}

static void take_event_update(struct cursor body, struct recording *recording)
{
	const uint64_t kind = cursor__u64(&body);
	struct recorded_event *event = recording__event_by_id(recording, cursor__u64(&body));
	const char *name = cursor__string(&body);

	if (kind == EVENT_UPDATE_NAME && event && *name)
		recorded_event__set_name(event, name);
}

static void take_private(const struct record *record, struct recording *recording)
{
	struct cursor payload;

	if (record__as_private(record, &payload) == PRIVATE_WALL_CLOCK) {
		wall_clock__decode(&recording->clock, &payload);
		return;
	}
	recording->format_version = cursor__u32(&payload);
	recording->traits |= cursor__u32(&payload);
}

struct error *description__apply(const struct input *input, const struct record *record,
				 struct cursor payload, struct recording *recording,
				 const struct log *log)
{
	struct cursor body = record__body(record);

	switch (record->type) {
	case RECORD_ATTR:
		return take_attr(input, record, recording);
	case RECORD_EVENT_TYPE:
		take_private(record, recording);
		return NULL;
	case RECORD_BUILD_ID:
		if (!recording__add_build_id(recording, record->bytes, record->size))
			return input__damaged(input, record->offset,
					      "a build-id record is malformed");
		return NULL;
	case RECORD_EVENT_UPDATE:
		take_event_update(body, recording);
		return NULL;
	case RECORD_FEATURE: {
		const uint64_t feature = cursor__u64(&body);

		if (cursor__left(&body))
			file_header__add_feature(input, recording, log, feature, body,
						 record->offset);
		return NULL;
	}
	default: {
		const uint32_t size = cursor__u32(&body);
		const bool is_inside = size <= cursor__left(&body);

		if (is_inside || record->type == RECORD_TRACING_DATA)
			file_header__add_feature(input, recording, log, FEATURE_TRACING_DATA,
						 is_inside ? cursor__slice(&body, size) : payload,
						 record->offset);
		return NULL;
	}
	}
}
