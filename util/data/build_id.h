/* The hash that a linker stamps into a binary. */
#pragma once

#include "util/base/output.h"

enum { BUILD_ID_MAX_SIZE = 20 };

/* Unused bytes are zero. A size of 0 means that there is none. */
struct build_id {
	uint8_t bytes[BUILD_ID_MAX_SIZE];
	uint8_t size;
};

/* Old recordings pad short ids to 20 bytes, so the sizes do not count. */
static inline bool build_id__equal(const struct build_id *left, const struct build_id *right)
{
	return memcmp(left->bytes, right->bytes, BUILD_ID_MAX_SIZE) == 0;
}

static inline void build_id__print(const struct build_id *id, struct output *out)
{
	for (size_t i = 0; i < id->size; i++)
		output__printf(out, "%02x", id->bytes[i]);
}
