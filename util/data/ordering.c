#include "util/data/ordering.h"

enum { PREFETCH_DISTANCE = 12, CACHE_LINE_SIZE = 64 };

struct batch *ordering__new_batch(struct ordering *ordering)
{
	struct batch *batch = ordering->spare;

	if (batch) {
		ordering->spare = batch->next_spare;
	} else {
		batch = xmalloc(sizeof(*batch));
		memset(batch, 0, offsetof(struct batch, bytes));
	}
	batch->references = 1;
	batch->queued.count = 0;
	ordering->batches_in_use++;
	return batch;
}

void ordering__release_batch(struct ordering *ordering, struct batch *batch)
{
	if (!batch || --batch->references)
		return;
	batch->next_spare = ordering->spare;
	ordering->spare = batch;
	ordering->batches_in_use--;
}

void ordering__deinit(struct ordering *ordering)
{
	vector__for_each (run, &ordering->heap)
		ordering__release_batch(ordering, run->batch);
	ordering__release_batch(ordering, ordering->open_run.batch);
	ordering__release_batch(ordering, ordering->lent);
	while (ordering->spare) {
		struct batch *batch = ordering->spare;

		ordering->spare = batch->next_spare;
		vector__deinit(&batch->queued);
		free(batch);
	}
	vector__deinit(&ordering->heap);
	*ordering = (struct ordering){};
}

static inline bool comes_before(const struct run *left, const struct run *right)
{
	return left->time != right->time ? left->time < right->time
					 : left->arrival < right->arrival;
}

static void close_open_run(struct ordering *ordering)
{
	const struct run run = ordering->open_run;

	if (!run.batch)
		return;
	ordering->open_run.batch = NULL;
	vector__push(&ordering->heap, run);

	struct run *heap = ordering->heap.items;
	size_t at = ordering->heap.count - 1;

	for (; at && comes_before(&run, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = run;
}

static inline void sift_down(struct run *heap, size_t count)
{
	for (size_t at = 0, child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && comes_before(&heap[child + 1], &heap[child]);
		if (!comes_before(&heap[child], &heap[at]))
			break;

		const struct run parent = heap[at];

		heap[at] = heap[child];
		heap[child] = parent;
	}
}

void ordering__push(struct ordering *ordering, struct batch *batch, const struct record *record)
{
	struct run *run = &ordering->open_run;
	const uint64_t time = ordering->keep_order ? 0 : record->time;

	if (UNLIKELY(run->batch != batch ||
		     (time < vector__last(&batch->queued)->time && !ordering->keep_order))) {
		close_open_run(ordering);
		*run = (struct run){ time, ordering->runs_made++, batch, batch->queued.count, 0 };
		batch->references++;
	}
	vector__push(&batch->queued, (struct queued_record){ record->time, record->offset,
							     record->event, record->bytes });
	run->end = batch->queued.count;
	ordering->latest = MAX(ordering->latest, time);
}

void ordering__release_until(struct ordering *ordering, uint64_t time)
{
	ordering->limit = MAX(ordering->limit, time);
}

void ordering__end_round(struct ordering *ordering)
{
	ordering__release_until(ordering, ordering->latest_of_last_round);
	ordering->latest_of_last_round = ordering->latest;
}

void ordering__release_half(struct ordering *ordering)
{
	close_open_run(ordering);
	if (!ordering->heap.count)
		return;

	const uint64_t earliest = MAX(ordering->heap.items[0].time, ordering->last_time);

	ordering__release_until(ordering, earliest + (ordering->latest - earliest) / 2);
}

static void note_time(struct ordering *ordering, uint64_t time)
{
	if (LIKELY(time >= ordering->last_time))
		ordering->last_time = time;
	else
		ordering->late_records += time != 0;
}

bool ordering__pop(struct ordering *ordering, struct record *record)
{
	if (UNLIKELY(ordering->lent))
		ordering__release_batch(ordering, STEAL(ordering->lent));
	if (UNLIKELY(ordering->open_run.batch))
		close_open_run(ordering);

	struct run *first = ordering->heap.items;

	if (!ordering->heap.count || first->time > ordering->limit) {
		ordering->limit = 0;
		ordering->upcoming = ordering->upcoming_end = NULL;
		return false;
	}

	const struct queued_record *queued = &first->batch->queued.items[first->next++];
	struct perf_event_header header;

	/* A record was last touched a round ago, and so has left the caches. */
	if (first->end - first->next > PREFETCH_DISTANCE) {
		__builtin_prefetch(queued[PREFETCH_DISTANCE].bytes);
		__builtin_prefetch(queued[PREFETCH_DISTANCE].bytes + CACHE_LINE_SIZE);
	}
	memcpy(&header, queued->bytes, sizeof(header));
	*record = (struct record){ queued->bytes, header.type,	  header.misc,	header.size,
				   queued->time,  queued->offset, queued->event };
	ordering->upcoming = queued + 1;
	ordering->upcoming_end = first->batch->queued.items + first->end;
	note_time(ordering, first->time);
	if (first->next == first->end) {
		ordering->lent = first->batch;
		*first = first[--ordering->heap.count];
	} else if (!ordering->keep_order) {
		first->time = queued[1].time;
	}
	sift_down(first, ordering->heap.count);
	return true;
}
