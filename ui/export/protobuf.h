/* Appends fields in the wire format of Protocol Buffers. */
#pragma once

#include "util/base/output.h"

static inline void protobuf__varint(struct output *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		output__char(out, (char)(value | 0x80));
	output__char(out, (char)value);
}

/* A field of any integer type but the signed and fixed ones. 0 is its default, and is left out. */
static inline void protobuf__number(struct output *out, unsigned int field, uint64_t value)
{
	if (value) {
		protobuf__varint(out, field << 3);
		protobuf__varint(out, value);
	}
}

static inline void protobuf__bytes(struct output *out, unsigned int field, const void *bytes,
				   size_t size)
{
	protobuf__varint(out, field << 3 | 2);
	protobuf__varint(out, size);
	output__bytes(out, bytes, size);
}

/* Moves a message or a packed list out of a memory buffer, which is empty afterwards. */
static inline void protobuf__nest(struct output *out, unsigned int field, struct output *content)
{
	protobuf__bytes(out, field, content->data, content->length);
	content->length = 0;
}
