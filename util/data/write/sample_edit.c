#include "util/data/write/sample_edit.h"

enum { WORD = sizeof(uint64_t) };

/* A stack copy is its capacity, then its bytes, then the number of them that are in use. */
size_t sample_record__trim_stack(const struct perf_event_attr *attr, const struct sample_plan *plan,
				 const uint8_t *record, size_t limit, uint8_t *into)
{
	const size_t size = load_u16(record + offsetof(struct perf_event_header, size));
	struct sample sample = { 0 };

	if (!sample__decode(&sample, attr, plan, record, size) || !sample.stack_capacity)
		return put_span(into, record, record + size) - into;

	const size_t used = MIN(sample.stack_size, limit / WORD * WORD);
	const size_t kept = MIN(roundup(used, WORD), sample.stack_capacity);
	uint8_t *to = put_word(put_span(into, record, sample.stack - WORD), kept);

	if (kept) {
		to = put_span(to, sample.stack, sample.stack + used);
		memset(to, 0, kept - used);
		to = put_word(to + kept - used, used);
	}
	to = put_span(to, sample.stack + sample.stack_capacity + WORD, record + size);
	return finish_record(into, to);
}
