/* Appends the pieces that records and feature sections are made of, in native byte order. */
#pragma once

#include "util/base/output.h"
#include "util/data/format.h"

static inline void encode_u32(struct output *out, uint32_t value)
{
	output__bytes(out, &value, sizeof(value));
}

static inline void encode_u64(struct output *out, uint64_t value)
{
	output__bytes(out, &value, sizeof(value));
}

/* Bytes, and zeroes up to a multiple of 8. */
static inline void encode_padded(struct output *out, const void *bytes, size_t size)
{
	output__bytes(out, bytes, size);
	output__repeat(out, 0, (int64_t)(-size % 8));
}

/* A string as records hold it. */
static inline void encode_string(struct output *out, const char *text)
{
	encode_padded(out, text, strlen(text) + 1);
}

/* A string as feature sections hold it. Upstream works out their sizes from this padding. */
static inline void encode_feature_string(struct output *out, const char *text)
{
	const size_t length = strlen(text);
	const size_t padded = roundup(length + 1, 64);

	encode_u32(out, padded);
	output__text(out, text);
	output__repeat(out, 0, (int64_t)(padded - length));
}

/* Begins a record in a memory buffer, and returns where it starts. */
static inline size_t encode_record_begin(struct output *out, uint32_t type, uint16_t misc)
{
	const struct perf_event_header header = { .type = type, .misc = misc };

	output__bytes(out, &header, sizeof(header));
	return out->length - sizeof(header);
}

/* Fills in its size. A record that is too long for that field is taken back, and this says so. */
static inline bool encode_record_end(struct output *out, size_t start)
{
	const uint16_t size = (uint16_t)(out->length - start);

	if (size != out->length - start) {
		out->length = start;
		return false;
	}
	memcpy(out->data + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
	return true;
}
