/* tally__read(): counting on all workers. */
#include "util/hist/tally_batch.h"
#include "util/session/workers.h"

struct gatherer {
	struct filter *filter; /* NULL if all is in range */
	struct frame_translation translation;
};

struct reading {
	struct worker_job job;
	struct tally *tally;
	struct tally_observer *observer;
	VECTOR(struct gatherer) gatherers; /* by worker */
	VECTOR(struct tally_batch) batches; /* by slot */
};

static void gather(struct worker_job *job, struct resolver *resolver, struct work_unit *unit)
{
	const struct reading *reading = CONTAINER_OF(job, struct reading, job);
	struct tally_batch *batch = &reading->batches.items[unit->slot];
	const size_t known_frames = resolver->frames.all.count;

	resolver->frames.grain = reading->tally->options.grain;
	resolver->ranges = reading->gatherers.items[unit->worker].filter;
	for (const struct session_item *item; (item = resolver__next(resolver));) {
		if (item->sample)
			tally_batch__add(batch, reading->tally, resolver, item->sample);
	}
	resolver->ranges = NULL;
	for (size_t id = known_frames; unit->worker && id < resolver->frames.all.count; id++)
		vector__push(&batch->new_frames, *frames__get(&resolver->frames, id));
}

static struct error *count(struct worker_job *job, const struct work_unit *unit)
{
	const struct reading *reading = CONTAINER_OF(job, struct reading, job);
	const struct reader_totals *totals = &unit->chunk.totals;

	tally_batch__count(&reading->batches.items[unit->slot], reading->tally,
			   &reading->gatherers.items[unit->worker].translation, unit->worker);
	if (!reading->observer)
		return NULL;
	return reading->observer->advance(reading->observer, totals->bytes_read,
					  totals->bytes_in_all);
}

struct error *tally__read(struct tally *tally, struct filter *filter,
			  struct tally_observer *observer)
{
	struct reading reading = { { gather, count }, tally, observer };

	if (filter)
		session__skip_other_times(tally->session);

	OWNED(workers) workers = workers__new(tally->session, &reading.job);

	vector__extend(&reading.batches, workers__slots(workers));
	vector__extend(&reading.gatherers, workers__count(workers));
	vector__for_each (gatherer, &reading.gatherers)
		gatherer->filter =
			filter && filter__has_ranges(filter) ? filter__copy(filter) : NULL;

	struct error *error = workers__run(workers);

	vector__for_each (gatherer, &reading.gatherers) {
		if (gatherer->filter)
			filter__absorb(filter, gatherer->filter);
		frame_translation__deinit(&gatherer->translation);
	}
	vector__for_each (batch, &reading.batches)
		tally_batch__deinit(batch);
	vector__deinit(&reading.gatherers);
	vector__deinit(&reading.batches);
	return error;
}
