#include "util/hist/tally.h"

#include "util/resolve/rare_attributes.h"
#include "util/session/upkeep.h"

enum { DECAY_DIVISOR = 8 };

enum frame_grain tally__function_grain(const struct session *session, const struct filter *filter)
{
	const struct recording *recording = session->recording;

	return recording->is_pipe || recording->unfinished || filter__has_conditions(filter)
		       ? GRAIN_ADDRESS
		       : GRAIN_FUNCTION;
}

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
	if (filter__looks_at_stacks(filter))
		tally_options__add(options, &attribute_of_hiding);
	/* Each of the two filters also takes what names the other. */
	if (filter__uses(filter, ATTRIBUTE_CGROUP) || filter__uses(filter, ATTRIBUTE_CONTAINER)) {
		tally_options__add(options, attribute__get(ATTRIBUTE_CGROUP));
		tally_options__add(options, attribute__get(ATTRIBUTE_CONTAINER));
	}
}

void tally__init(struct tally *tally, struct session *session, const struct tally_options *options)
{
	*tally = (struct tally){
		.session = session,
		.options = { .stacks = options->stacks,
			     .branches = options->branches,
			     .counts_cpus = options->counts_cpus,
			     .spare_moments = options->spare_moments,
			     .grain = options->grain },
	};
	vector__for_each (attribute, &options->attributes) {
		tally_options__add(&tally->options, *attribute);
		attribute__prepare(*attribute, session);
		session->has_used_wall_clock |= (*attribute)->id == ATTRIBUTE_TIME;
		session->splits_sleeps |= (*attribute)->id == ATTRIBUTE_TIME;
		tally->context_varies |= (*attribute)->source == FROM_SAMPLE;
	}
	tally->by_thread =
		attribute_index(options, attribute__get(ATTRIBUTE_TID)) < options->attributes.count;
}

void tally__finish(struct tally *tally)
{
	moments__thin(&tally->moments, tally->entries.count, tally->options.spare_moments);
	pair_map__deinit(&tally->entry_by_path);
}

void tally__zero(struct tally *tally)
{
	vector__deinit(&tally->entries);
	vector__deinit(&tally->moments.all);
	tally_contexts__deinit(&tally->contexts);
	intern_table__deinit(&tally->paths);
	pair_map__deinit(&tally->entry_by_path);
}

void tally__deinit(struct tally *tally)
{
	tally__zero(tally);
	tally_options__deinit(&tally->options);
}

void tally_contexts__deinit(struct tally_contexts *contexts)
{
	vector__deinit(&contexts->all);
	intern_table__deinit(&contexts->keys);
}

uint32_t tally_contexts__copy(struct tally_contexts *to, const struct tally_contexts *from,
			      uint32_t context)
{
	const struct intern_key key = intern_table__key(&from->keys, context);
	const uint32_t id = intern_table__add(&to->keys, key.bytes, key.size);

	if (id == to->all.count)
		vector__push(&to->all, from->all.items[context]);
	return id;
}

uint32_t tally__count_entry(struct tally *tally, const struct tally_entry *addition)
{
	const uint32_t index = pair_map__add(&tally->entry_by_path, addition->path,
					     addition->context, tally->entries.count);

	if (index == tally->entries.count) {
		vector__push(&tally->entries, *addition);
		return index;
	}
	tally->entries.items[index].samples += addition->samples;
	tally->entries.items[index].period += addition->period;
	return index;
}

static uint32_t put_to_rest(struct tally_contexts *to, const struct tally_contexts *from,
			    uint32_t context)
{
	const struct intern_key key = intern_table__key(&from->keys, context);
	uint64_t words[TALLY_MAX_ATTRIBUTES + 2];

	memcpy(words, key.bytes, key.size);
	words[0] |= CONTEXT_AT_REST;

	const uint32_t id = intern_table__add(&to->keys, words, key.size);

	if (id == to->all.count)
		vector__push(&to->all, from->all.items[context]);
	to->all.items[id].is_at_rest = true;
	return id;
}

static void copy_entry(struct tally *to, const struct tally *from, struct tally_entry entry,
		       bool rests)
{
	entry.context = (rests ? put_to_rest : tally_contexts__copy)(&to->contexts, &from->contexts,
								     entry.context);
	if (tally__has_paths(from)) {
		const struct intern_key path = intern_table__key(&from->paths, entry.path);

		entry.path = intern_table__add(&to->paths, path.bytes, path.size);
	}
	tally__count_entry(to, &entry);
}

void tally__merge(struct tally *to, const struct tally *from)
{
	vector__for_each (entry, &from->entries)
		copy_entry(to, from, *entry, false);
}

/*
 * Most entries hold one sample, which cannot lose an eighth: what is left over is carried to the
 * next entry, so that sums decay truly. An entry lives while an eighth of a sample's period is
 * left.
 */
static bool decay_entry(const struct tally *tally, struct tally_entry *entry, uint64_t *carry)
{
	const uint64_t one_sample = MAX(tally->contexts.all.items[entry->context].sample.period, 1);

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
			copy_entry(&survivors, tally, *entry, tally->options.counts_cpus);
	}
	tally__deinit(tally);
	*tally = survivors;
}

static void mark_contexts(const struct tally *tally)
{
	for (uint32_t id = 0; id < tally->contexts.all.count; id++) {
		const struct resolved_sample *sample = &tally->contexts.all.items[id].sample;

		name__mark(sample->comm);
		name__mark(sample->command_line);
		name__mark(sample->cgroup);
		name__mark(sample->container);
		vector__for_each (attribute, &tally->options.attributes)
			attribute__mark(*attribute, &tally->session->names,
					tally__value(tally, *attribute, id, ID_NONE));
	}
}

/* The entry's frame, and those of its stack. */
static struct intern_key frames_of(const struct tally *tally, const struct tally_entry *entry)
{
	return tally__has_paths(tally) ? intern_table__key(&tally->paths, entry->path)
				       : (struct intern_key){ &entry->path, sizeof(entry->path) };
}

void tally__sweep(struct tally *tally)
{
	AUTO_VECTOR struct u32_vector by_frame = {};
	AUTO_VECTOR struct u32_vector path = {};
	struct tally renewed;

	vector__extend(&by_frame, tally->session->resolver.frames.all.count);
	vector__for_each (entry, &tally->entries) {
		const struct intern_key frames = frames_of(tally, entry);

		for (size_t i = 0; i < frames.size / sizeof(frame_id); i++)
			by_frame.items[((const frame_id *)frames.bytes)[i]] = true;
	}
	mark_contexts(tally);
	session__sweep(tally->session, &by_frame);
	tally__init(&renewed, tally->session, &tally->options);
	renewed.interval = tally->interval;
	vector__for_each (entry, &tally->entries) {
		const struct intern_key frames = frames_of(tally, entry);

		path.count = 0;
		for (size_t i = 0; i < frames.size / sizeof(frame_id); i++)
			vector__push(&path, by_frame.items[((const frame_id *)frames.bytes)[i]]);
		entry->context =
			tally_contexts__copy(&renewed.contexts, &tally->contexts, entry->context);
		entry->path = tally__has_paths(tally)
				      ? intern_table__add(&renewed.paths, path.items, frames.size)
				      : by_frame.items[entry->path];
		tally__count_entry(&renewed, entry);
	}
	tally__deinit(tally);
	*tally = renewed;
}

struct resolved_sample tally__sample(const struct tally *tally, const struct tally_entry *entry)
{
	struct resolved_sample sample = tally->contexts.all.items[entry->context].sample;

	sample.frame = tally__path(tally, entry).frame;
	sample.period = entry->period;
	return sample;
}

uint64_t tally__value(const struct tally *tally, const struct attribute *attribute,
		      uint32_t context, frame_id frame)
{
	const size_t index = attribute_index(&tally->options, attribute);

	if (index < tally->options.attributes.count) {
		const uint64_t *key = intern_table__key(&tally->contexts.keys, context).bytes;

		return key[1 + index];
	}

	struct resolved_sample sample = tally->contexts.all.items[context].sample;

	sample.frame = frame;
	return attribute__value(attribute, &tally->session->resolver, &sample);
}
