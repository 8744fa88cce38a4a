/* Builds a sample record from parts of another. */
#pragma once

#include "util/data/sample.h"

/* These return where the next part goes. The span may overlap its new place. */
static inline uint8_t *put_span(uint8_t *to, const uint8_t *start, const uint8_t *end)
{
	if (to != start)
		memmove(to, start, end - start);
	return to + (end - start);
}

static inline uint8_t *put_word(uint8_t *to, uint64_t word)
{
	return mempcpy(to, &word, sizeof(word));
}

/* Sets the size in the header, and returns it. */
static inline size_t finish_record(uint8_t *record, const uint8_t *end)
{
	const uint16_t size = end - record;

	memcpy(record + offsetof(struct perf_event_header, size), &size, sizeof(size));
	return size;
}

/*
 * Copies a sample record to 'into', which has room for all of it and may be the record itself,
 * keeping only the stack bytes that are in use and at most 'limit' of them. Returns the new size.
 * Bytes that are dropped are never read, and there is no state, so it suits a drain loop. A stack
 * that 'limit' cuts is counted as cut when it is unwound.
 */
size_t sample_record__trim_stack(const struct perf_event_attr *attr, const struct sample_plan *plan,
				 const uint8_t *record, size_t limit, uint8_t *into);
