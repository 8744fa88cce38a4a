#include "util/hist/tally_counter.h"

#include "util/base/helper_thread.h"

/* As many as can be fetched before the first is used, without pushing it out again. */
enum { SAMPLES_PER_STEP = 96, BATCHES_BEFORE_THREAD = 8 };

void tally_batch__deinit(struct tally_batch *batch)
{
	vector__deinit(&batch->entries);
	vector__deinit(&batch->frames);
}

void tally__count_entry(struct tally *tally, const struct tally_entry *addition)
{
	const uint32_t index = pair_map__add(&tally->entry_by_path, addition->path,
					     addition->context, tally->entries.count);

	if (index == tally->entries.count) {
		vector__push(&tally->entries, *addition);
		return;
	}
	tally->entries.items[index].samples += addition->samples;
	tally->entries.items[index].period += addition->period;
}

/* Returns the frames of the samples that follow. */
static const frame_id *intern_paths(struct tally *tally, struct tally_entry *additions,
				    size_t count, const frame_id *frames)
{
	struct intern_key paths[SAMPLES_PER_STEP] = {};
	uint32_t ids[SAMPLES_PER_STEP];

	for (size_t i = 0; i < count; frames += additions[i++].path)
		paths[i] = (struct intern_key){ frames, additions[i].path * sizeof(frame_id) };
	intern_table__add_all(&tally->paths, paths, count, ids);
	for (size_t i = 0; i < count; i++)
		additions[i].path = ids[i];
	return frames;
}

static void count_entries(struct tally *tally, const struct tally_entry *additions, size_t count)
{
	for (size_t i = 0; i < count; i++)
		pair_map__prefetch(&tally->entry_by_path, additions[i].path);
	for (size_t i = 0; i < count; i++) {
		const uint32_t guess = pair_map__guess(&tally->entry_by_path, additions[i].path);

		if (guess != ID_NONE) {
			prefetch(&tally->entries.items[guess].samples);
			prefetch(&tally->entries.items[guess].period);
		}
	}
	for (size_t i = 0; i < count; i++)
		tally__count_entry(tally, &additions[i]);
}

void tally__count_batch(struct tally *tally, struct tally_batch *batch)
{
	const frame_id *frames = batch->frames.items;

	for (size_t done = 0; done < batch->entries.count; done += SAMPLES_PER_STEP) {
		const size_t count = MIN(batch->entries.count - done, (size_t)SAMPLES_PER_STEP);

		if (batch->frames.count)
			frames = intern_paths(tally, batch->entries.items + done, count, frames);
		count_entries(tally, batch->entries.items + done, count);
	}
	batch->entries.count = batch->frames.count = 0;
}

void tally_counter__init(struct tally_counter *counter, struct tally *tally)
{
	*counter = (struct tally_counter){ .tally = tally, .relay = RELAY(COUNTER_BATCHES) };
}

void tally_counter__deinit(struct tally_counter *counter)
{
	relay__close(&counter->relay);
	if (counter->has_thread)
		pthread_join(counter->thread, NULL);
	for (size_t i = 0; i < COUNTER_BATCHES; i++)
		tally_batch__deinit(&counter->batches[i]);
}

static void *count_batches(void *argument)
{
	struct tally_counter *counter = argument;

	for (uint32_t slot = 0; relay__receive(&counter->relay, &slot);)
		tally__count_batch(counter->tally, &counter->batches[slot]);
	return NULL;
}

void tally_counter__take(struct tally_counter *counter)
{
	const struct tally_batch full = counter->tally->pending;
	uint32_t slot = 0;

	if (!counter->has_thread && ++counter->batches_seen == BATCHES_BEFORE_THREAD)
		counter->has_thread =
			helper_thread__start(&counter->thread, count_batches, counter);
	if (!counter->has_thread) {
		tally__count_batch(counter->tally, &counter->tally->pending);
		return;
	}
	relay__claim(&counter->relay, &slot);
	counter->tally->pending = counter->batches[slot];
	counter->batches[slot] = full;
	relay__send(&counter->relay);
}
