#include "util/hist/tally.h"

#include "util/hist/tally_counter.h"

enum { SAMPLES_PER_BATCH = 2048, DECAY_DIVISOR = 8 };

void tally_options__deinit(struct tally_options *options)
{
	vector__deinit(&options->attributes);
}

/* The attribute's place in the options, or their count if it is not among them. */
static size_t attribute_index(const struct tally_options *options,
			      const struct attribute *attribute)
{
	size_t index = 0;

	while (index < options->attributes.count && options->attributes.items[index] != attribute)
		index++;
	return index;
}

void tally_options__add(struct tally_options *options, const struct attribute *attribute)
{
	if (attribute->source != FROM_FRAME &&
	    attribute_index(options, attribute) == options->attributes.count)
		vector__push(&options->attributes, attribute);
}

void tally_options__add_filter(struct tally_options *options, const struct filter *filter)
{
	for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
		if (filter__uses(filter, id))
			tally_options__add(options, attribute__get(id));
	}
}

void tally__init(struct tally *tally, struct session *session, const struct tally_options *options)
{
	*tally = (struct tally){
		.session = session,
		.options = { .stacks = options->stacks, .branches = options->branches },
	};
	vector__for_each (attribute, &options->attributes) {
		tally_options__add(&tally->options, *attribute);
		tally->context_varies |= (*attribute)->source == FROM_SAMPLE;
	}
	tally->by_thread =
		attribute_index(options, attribute__get(ATTRIBUTE_TID)) < options->attributes.count;
	/* A context's key: its event and branch traits in one word, each attribute, its thread. */
	vector__extend(&tally->key, 1 + tally->options.attributes.count + tally->by_thread);
}

void tally__finish(struct tally *tally)
{
	pair_map__deinit(&tally->entry_by_path);
}

void tally__zero(struct tally *tally)
{
	vector__deinit(&tally->entries);
	vector__deinit(&tally->contexts);
	intern_table__deinit(&tally->context_keys);
	intern_table__deinit(&tally->paths);
	pair_map__deinit(&tally->entry_by_path);
	memset(tally->recent, 0, sizeof(tally->recent));
}

void tally__deinit(struct tally *tally)
{
	tally__zero(tally);
	tally_options__deinit(&tally->options);
	tally_batch__deinit(&tally->pending);
	vector__deinit(&tally->key);
}

static uint32_t intern_context_key(struct tally *tally, const uint64_t *key)
{
	return intern_table__add(&tally->context_keys, key, tally->key.count * sizeof(*key));
}

static uint32_t context_of(struct tally *tally, const struct resolved_sample *sample,
			   struct branch_traits branch)
{
	uint64_t *word = tally->key.items;

	*word++ =
		(uint64_t)branch.flags << 48 | (uint64_t)branch.cycles << 32 | sample->event->index;
	vector__for_each (attribute, &tally->options.attributes)
		*word++ = attribute__value(*attribute, tally->session, sample);
	if (tally->by_thread)
		*word = sample->thread->serial;

	const uint32_t id = intern_context_key(tally, tally->key.items);

	if (UNLIKELY(id == tally->contexts.count)) {
		struct tally_context context = { *sample, branch, sample->thread->serial };

		context.sample.fields = NULL;
		context.sample.thread = NULL;
		vector__push(&tally->contexts, context);
	}
	return id;
}

static inline uint32_t recall_context(struct tally *tally, const struct resolved_sample *sample)
{
	struct recent_context *recent =
		&tally->recent[(uint32_t)sample->tid % ARRAY_SIZE(tally->recent)];

	if (UNLIKELY(recent->thread != sample->thread || recent->event != sample->event ||
		     recent->cgroup != sample->cgroup || recent->era != tally->session->era ||
		     tally->context_varies))
		*recent = (struct recent_context){
			sample->thread, sample->event, sample->cgroup, tally->session->era,
			context_of(tally, sample, (struct branch_traits){})
		};
	return recent->context;
}

/* Returns the length of the path. */
static uint32_t queue_path(struct tally *tally, frame_id first, const frame_id *rest,
			   uint32_t count)
{
	struct u32_vector *frames = &tally->pending.frames;

	vector__reserve(frames, frames->count + 1 + count);
	frames->items[frames->count++] = first;
	for (uint32_t i = 0; i < count; i++)
		frames->items[frames->count++] = rest[i];
	return 1 + count;
}

static uint32_t queue_stack(struct tally *tally, const struct resolved_sample *sample)
{
	const struct stack stack = session__stack(tally->session, sample);

	return queue_path(tally, sample->frame, stack.frames, stack.depth);
}

static struct branch_traits traits_of(const struct perf_branch_entry *branch)
{
	return (struct branch_traits){
		.cycles = branch->cycles,
		.flags = (branch->mispred ? BRANCH_MISPREDICTED : 0) |
			 (branch->predicted ? BRANCH_PREDICTED : 0) |
			 (branch->in_tx ? BRANCH_IN_TRANSACTION : 0) |
			 (branch->abort ? BRANCH_ABORTS : 0),
	};
}

static void add_branches(struct tally *tally, const struct resolved_sample *sample)
{
	for (uint64_t i = 0; i < sample->fields->branch_count; i++) {
		struct perf_branch_entry branch;

		memcpy(&branch, sample->fields->branches + i * sizeof(branch), sizeof(branch));

		const frame_id ends[] = { session__frame_at(tally->session, sample, branch.from),
					  session__frame_at(tally->session, sample, branch.to) };

		vector__push(&tally->pending.entries,
			     (struct tally_entry){
				     .context = context_of(tally, sample, traits_of(&branch)),
				     .path = queue_path(tally, ends[0], ends + 1, 1),
				     .samples = 1,
				     .period = 1,
			     });
	}
}

static void queue(struct tally *tally, struct filter *filter, const struct resolved_sample *samples,
		  size_t count)
{
	const bool has_stacks = tally->options.stacks, has_branches = tally->options.branches;
	struct tally_batch *batch = &tally->pending;

	vector__reserve(&batch->entries, batch->entries.count + count);
	for (const struct resolved_sample *sample = samples; sample < samples + count; sample++) {
		if (UNLIKELY(filter) && !filter__in_range(filter, sample->time, sample->cpu))
			continue;
		if (UNLIKELY(has_branches)) {
			add_branches(tally, sample);
			continue;
		}

		struct tally_entry *entry = &batch->entries.items[batch->entries.count++];

		prefetch_to_fill(entry);
		*entry = (struct tally_entry){
			.context = recall_context(tally, sample),
			.path = has_stacks ? queue_stack(tally, sample) : sample->frame,
			.samples = 1,
			.period = sample->period,
		};
	}
}

void tally__add(struct tally *tally, const struct resolved_sample *sample)
{
	queue(tally, NULL, sample, 1);
	tally__count_batch(tally, &tally->pending);
}

/* Queues the samples among the next few records, and sets 'ended' if there are no more for now. */
static struct error *read_batch(struct tally *tally, struct filter *filter, bool *ended)
{
	struct session_item item = {};

	for (size_t taken = 0; taken < SAMPLES_PER_BATCH && !*ended; taken++) {
		TRY(session__next(tally->session, &item));
		*ended = item.kind == SESSION_END || item.kind == SESSION_WAIT;
		if (item.kind != SESSION_SAMPLE)
			continue;
		queue(tally, filter, item.sample, 1);

		const struct resolved_sample *more = NULL;
		const size_t count = session__take_samples(tally->session, &more);

		queue(tally, filter, more, count);
		taken += count;
	}
	return NULL;
}

struct error *tally__read(struct tally *tally, struct filter *filter,
			  struct tally_observer *observer)
{
	CLEANUP(tally_counter__deinit) struct tally_counter counter;
	struct error *error = NULL;

	if (filter && !filter__has_ranges(filter))
		filter = NULL;
	tally_counter__init(&counter, tally);
	for (bool ended = false; !ended && !error;) {
		error = read_batch(tally, filter, &ended);
		tally_counter__take(&counter);
		if (observer && !error) {
			const struct reader_totals totals = reader__totals(tally->session->reader);

			error = observer->advance(observer, totals.bytes_read, totals.bytes_in_all);
		}
	}
	return error;
}

static void copy_entry(struct tally *to, const struct tally *from, struct tally_entry entry)
{
	const struct tally_context *context = &from->contexts.items[entry.context];

	entry.context =
		intern_context_key(to, intern_table__key(&from->context_keys, entry.context).bytes);
	if (entry.context == to->contexts.count)
		vector__push(&to->contexts, *context);
	if (tally__has_paths(from)) {
		const struct intern_key path = intern_table__key(&from->paths, entry.path);

		entry.path = intern_table__add(&to->paths, path.bytes, path.size);
	}
	tally__count_entry(to, &entry);
}

void tally__merge(struct tally *to, const struct tally *from)
{
	vector__for_each (entry, &from->entries)
		copy_entry(to, from, *entry);
}

/*
 * Most entries hold one sample, which cannot lose an eighth: what is left over is carried to the
 * next entry, so that sums decay truly. An entry lives while an eighth of a sample's period is
 * left.
 */
static bool decay_entry(const struct tally *tally, struct tally_entry *entry, uint64_t *carry)
{
	const uint64_t one_sample = MAX(tally->contexts.items[entry->context].sample.period, 1);

	*carry += entry->samples;
	entry->samples -= *carry / DECAY_DIVISOR;
	*carry %= DECAY_DIVISOR;
	entry->period -= entry->period / DECAY_DIVISOR + (entry->period % DECAY_DIVISOR != 0);
	return entry->period > one_sample / DECAY_DIVISOR;
}

void tally__decay(struct tally *tally)
{
	struct tally survivors;
	uint64_t carry = 0;

	tally__init(&survivors, tally->session, &tally->options);
	vector__for_each (entry, &tally->entries) {
		if (decay_entry(tally, entry, &carry))
			copy_entry(&survivors, tally, *entry);
	}
	tally__deinit(tally);
	*tally = survivors;
}

struct resolved_sample tally__sample(const struct tally *tally, const struct tally_entry *entry)
{
	struct resolved_sample sample = tally->contexts.items[entry->context].sample;

	sample.frame = tally__path(tally, entry).frame;
	sample.period = entry->period;
	return sample;
}

uint64_t tally__value(const struct tally *tally, const struct attribute *attribute,
		      uint32_t context, frame_id frame)
{
	const size_t index = attribute_index(&tally->options, attribute);

	if (index < tally->options.attributes.count) {
		const uint64_t *key = intern_table__key(&tally->context_keys, context).bytes;

		return key[1 + index];
	}

	struct resolved_sample sample = tally->contexts.items[context].sample;

	sample.frame = frame;
	return attribute__value(attribute, tally->session, &sample);
}
