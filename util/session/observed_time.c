#include "util/session/observed_time.h"

void observed_time__deinit(struct observed_time *observed)
{
	vector__deinit(&observed->of_file);
	vector__deinit(&observed->all);
}

bool observed_time__decode(struct observed_time *observed, struct cursor payload)
{
	const uint64_t first = cursor__u64(&payload), last = cursor__u64(&payload);

	if (!payload.overrun)
		vector__push(&observed->of_file, (struct time_span){ first, last });
	return !payload.overrun;
}

static void add_span(struct observed_time *observed, uint64_t first, uint64_t last,
		     const struct wall_clock *clock)
{
	if (first >= last)
		return;

	const uint64_t start = clock ? wall_clock__of(clock, first) : first;

	vector__push(&observed->all, (struct time_span){ start, start + (last - first) });
	observed->is_merged = false;
}

void observed_time__end_file(struct observed_time *observed, struct time_span sampled,
			     const struct time_ranges *wanted, const struct wall_clock *clock)
{
	if (!observed->of_file.count)
		vector__push(&observed->of_file, sampled);
	vector__for_each (span, &observed->of_file) {
		if (!wanted->count)
			add_span(observed, span->first, span->last, clock);
		vector__for_each (range, wanted)
			add_span(observed, MAX(span->first, range->first),
				 MIN(span->last, range->last), clock);
	}
	observed->of_file.count = 0;
}

static int compare_starts(const void *left, const void *right)
{
	return COMPARE(((const struct time_span *)left)->first,
		       ((const struct time_span *)right)->first);
}

static void merge(struct time_spans *spans)
{
	size_t kept = 0;

	vector__sort(spans, compare_starts);
	vector__for_each (span, spans) {
		if (kept && span->first <= spans->items[kept - 1].last)
			spans->items[kept - 1].last = MAX(spans->items[kept - 1].last, span->last);
		else
			spans->items[kept++] = *span;
	}
	spans->count = kept;
}

uint64_t observed_time__between(struct observed_time *observed, uint64_t start, uint64_t end)
{
	const struct time_spans *spans = &observed->all;
	uint64_t sum = 0;

	if (!observed->is_merged)
		merge(&observed->all);
	observed->is_merged = true;

	size_t low = 0, high = spans->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (spans->items[middle].last <= start)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low; i < spans->count && spans->items[i].first < end; i++)
		sum += MIN(spans->items[i].last, end) - MAX(spans->items[i].first, start);
	return sum;
}
