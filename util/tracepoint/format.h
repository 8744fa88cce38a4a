/*
 * One tracepoint's format, as libtraceevent parsed it, and the reading of payloads by it. Fields
 * are found by name, once; reading one is then a load.
 */
#pragma once

#include "util/base/error.h"
#include "util/data/tracing_data.h"

#include <traceevent/event-parse.h>

struct tracepoint_format {
	struct tep_event *event; /* belongs to the library's handle */
	char *name; /* "subsystem:name" */
	uint32_t fixed_size; /* the bytes that its fields cover */
};

/* A sample's raw data. */
struct payload {
	const uint8_t *bytes;
	uint32_t size;
};

/* The id that a format's text claims, unchecked. */
uint64_t format_text__id(const struct format_text *source);

/* If only the print format is unusable, the event gets TEP_EVENT_FL_FAILED and keeps its fields. */
MUST_CHECK struct error *tracepoint_format__init(struct tracepoint_format *format,
						 struct tep_handle *library,
						 const struct format_text *source);
void tracepoint_format__deinit(struct tracepoint_format *format);

/* A field that is an integer, or one that is text; NULL if there is no such field. */
const struct tep_format_field *tracepoint_format__number(const struct tracepoint_format *format,
							 const char *name);
const struct tep_format_field *tracepoint_format__text(const struct tracepoint_format *format,
						       const char *name);

/* Nothing below may be called for a payload that does not fit. */
static inline bool payload__fits(struct payload payload, const struct tracepoint_format *format)
{
	return payload.size >= format->fixed_size;
}

bool trace_field__is_number(const struct tep_format_field *field);
bool trace_field__is_text(const struct tep_format_field *field);

/* Not sign-extended. */
static inline uint64_t payload__number(struct payload payload, const struct tep_format_field *field)
{
	const uint8_t *at = payload.bytes + field->offset;

	if (field->size == sizeof(uint32_t))
		return load_u32(at);
	if (field->size == sizeof(uint64_t))
		return load_u64(at);
	return field->size == sizeof(uint16_t) ? load_u16(at) : *at;
}

/* An array, held in the field or pointed at by it; cut to what the payload holds. */
static inline struct payload payload__array(struct payload payload,
					    const struct tep_format_field *field)
{
	uint32_t start = field->offset, size = field->size ? (uint32_t)field->size : payload.size;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		const uint32_t location = payload__number(payload, field);
		const uint32_t base = field->flags & TEP_FIELD_IS_RELATIVE ? start + size : 0;

		start = MIN(base + (location & UINT16_MAX), payload.size);
		size = field->size == sizeof(location) ? location >> 16 : payload.size;
	}
	return (struct payload){ payload.bytes + start, MIN(size, payload.size - start) };
}

/* The same up to its first NUL, which is left out. */
static inline struct payload payload__text(struct payload payload,
					   const struct tep_format_field *field)
{
	struct payload text = payload__array(payload, field);

	text.size = strnlen((const char *)text.bytes, text.size);
	return text;
}
