#include "util/data/read/ordering.h"

#include <sys/mman.h>

enum { PREFETCH_DISTANCE = 12 };

static size_t weight_of(const struct batch *batch)
{
	return batch->is_mapped ? MAPPED_CAPACITY / BATCH_CAPACITY : 1;
}

static struct batch *lend(struct ordering *ordering, struct batch *batch)
{
	batch->references = 1;
	batch->queued.count = 0;
	batch->next = NULL;
	ordering->batches_in_use += weight_of(batch);
	return batch;
}

struct batch *ordering__new_batch(struct ordering *ordering)
{
	struct batch *batch = ordering->spare;

	if (batch)
		ordering->spare = batch->next;
	else
		batch = xmemdup(&(struct batch){ .bytes = xmalloc(BATCH_CAPACITY) },
				sizeof(*batch));
	return lend(ordering, batch);
}

struct batch *ordering__mapped_batch(struct ordering *ordering, void *mapping)
{
	const struct batch batch = { .bytes = mapping, .is_mapped = true };

	return lend(ordering, xmemdup(&batch, sizeof(batch)));
}

static void batch__delete(struct batch *batch)
{
	if (batch->is_mapped)
		munmap(batch->bytes, MAPPED_CAPACITY);
	else
		free(batch->bytes);
	vector__deinit(&batch->queued);
	free(batch);
}

void batch__delete_all(struct batch *first)
{
	while (first) {
		struct batch *batch = first;

		first = batch->next;
		batch__delete(batch);
	}
}

void ordering__release_batch(struct ordering *ordering, struct batch *batch)
{
	if (!batch || --batch->references)
		return;
	ordering->batches_in_use -= weight_of(batch);
	if (!ordering->holds_spent || !batch->queued.count) {
		ordering__recycle(ordering, batch);
		return;
	}
	batch->next = ordering->spent;
	ordering->spent = batch;
}

void ordering__recycle(struct ordering *ordering, struct batch *spent)
{
	while (spent) {
		struct batch *batch = spent;

		spent = batch->next;
		if (batch->is_mapped) {
			batch__delete(batch);
		} else {
			batch->next = ordering->spare;
			ordering->spare = batch;
		}
	}
}

void ordering__deinit(struct ordering *ordering)
{
	vector__for_each (run, &ordering->heap)
		ordering__release_batch(ordering, run->batch);
	for (size_t i = ordering->admitted; i < ordering->arrived.count; i++)
		ordering__release_batch(ordering, ordering->arrived.items[i].batch);
	ordering__release_batch(ordering, ordering->open_run.batch);
	ordering__release_batch(ordering, ordering->lent);
	batch__delete_all(ordering->spent);
	batch__delete_all(ordering->spare);
	vector__deinit(&ordering->heap);
	vector__deinit(&ordering->arrived);
	*ordering = (struct ordering){};
}

static inline bool comes_before(const struct run *left, const struct run *right)
{
	return left->time != right->time ? left->time < right->time
					 : left->arrival < right->arrival;
}

static void close_open_run(struct ordering *ordering)
{
	if (ordering->open_run.batch)
		vector__push(&ordering->arrived, ordering->open_run);
	ordering->open_run.batch = NULL;
}

static void add_to_heap(struct ordering *ordering, struct run run)
{
	vector__push(&ordering->heap, run);

	struct run *heap = ordering->heap.items;
	size_t at = ordering->heap.count - 1;

	for (; at && comes_before(&run, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = run;
}

/* Admits the runs of one round, or else all. Returns whether a round ended. */
static bool admit_round(struct ordering *ordering)
{
	bool ended = false;

	close_open_run(ordering);
	while (!ended && ordering->admitted < ordering->arrived.count) {
		const struct run run = ordering->arrived.items[ordering->admitted++];

		ended = !run.batch;
		if (ended)
			ordering__release_until(ordering, run.time);
		else
			add_to_heap(ordering, run);
	}

	const size_t left = ordering->arrived.count - ordering->admitted;

	if (ordering->admitted > left) {
		memcpy(ordering->arrived.items, ordering->arrived.items + ordering->admitted,
		       left * sizeof(struct run));
		ordering->arrived.count = left;
		ordering->admitted = 0;
	}
	return ended;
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
	vector__push(&batch->queued, *record);
	run->end = batch->queued.count;
	ordering->latest = MAX(ordering->latest, time);
}

void ordering__release_until(struct ordering *ordering, uint64_t time)
{
	ordering->limit = MAX(ordering->limit, time);
}

void ordering__end_round(struct ordering *ordering)
{
	close_open_run(ordering);
	vector__push(&ordering->arrived, (struct run){ .time = ordering->latest_of_last_round });
	ordering->latest_of_last_round = ordering->latest;
}

void ordering__release_half(struct ordering *ordering)
{
	if (!ordering->heap.count)
		return;

	const uint64_t earliest = MAX(ordering->heap.items[0].time, ordering->last_time);

	ordering__release_until(ordering, earliest + (ordering->latest - earliest) / 2);
}

static void note_times(struct ordering *ordering, const struct record *records, size_t count)
{
	uint64_t last = ordering->last_time, late = 0;

	for (size_t i = 0; i < count; i++) {
		late += records[i].time && records[i].time < last;
		last = MAX(last, records[i].time);
	}
	ordering->last_time = last;
	ordering->late_records += late;
}

/* Stops after a run's last record, whose batch it lends. */
static size_t merge_runs(struct ordering *ordering, struct record *restrict records, size_t most)
{
	struct run *const first = ordering->heap.items;
	const size_t runs = ordering->heap.count;
	const uint64_t limit = ordering->limit, time_mask = ordering->keep_order ? 0 : UINT64_MAX;
	size_t count = 0;

	while (count < most && first->time <= limit) {
		const struct record *queued = &first->batch->queued.items[first->next++];

		prefetch_to_fill(&records[count]);
		records[count++] = *queued;
		if (UNLIKELY(first->next == first->end)) {
			ordering->lent = first->batch;
			*first = first[--ordering->heap.count];
			sift_down(first, runs - 1);
			break;
		}
		prefetch(queued + MIN(first->end - first->next, (uint32_t)PREFETCH_DISTANCE));
		first->time = queued[1].time & time_mask;
		sift_down(first, runs);
	}
	return count;
}

static bool has_due_record(const struct ordering *ordering)
{
	return ordering->heap.count && ordering->heap.items[0].time <= ordering->limit;
}

size_t ordering__pop(struct ordering *ordering, struct record *records, size_t most)
{
	ordering__release_batch(ordering, STEAL(ordering->lent));
	if (ordering->is_popping && !has_due_record(ordering)) {
		ordering->is_popping = false;
		ordering->limit = 0;
	}
	while (!ordering->is_popping) {
		const bool has_ended_round = admit_round(ordering);

		ordering->is_popping = has_due_record(ordering);
		if (!ordering->is_popping) {
			ordering->limit = 0;
			if (!has_ended_round)
				return 0;
		}
	}

	const size_t count = merge_runs(ordering, records, most);

	if (!ordering->keep_order)
		note_times(ordering, records, count);
	return count;
}

void ordering__shrink(struct ordering *ordering)
{
	enum { SPARES_KEPT = 32 };
	struct batch *last = ordering->spare;

	for (int kept = 1; last && kept < SPARES_KEPT; kept++)
		last = last->next;
	if (last)
		batch__delete_all(STEAL(last->next));
}
