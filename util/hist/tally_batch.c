#include "util/hist/tally_batch.h"

/* As many as can be fetched before the first is used, without pushing it out again. */
enum { SAMPLES_PER_STEP = 96, PREFETCH_DISTANCE = 16 };

/* A path in a batch is made of a frame times ROLE_COUNT, plus its role. */
enum frame_role { ROLE_IMPORTED, ROLE_SAMPLED, ROLE_CALL, ROLE_RETURN, ROLE_COUNT };

/* A translation is 0 until it is known; then one more than a frame, or this and a run's place. */
#define IS_RUN (1U << 31)

void tally_batch__deinit(struct tally_batch *batch)
{
	vector__deinit(&batch->entries);
	vector__deinit(&batch->paths);
	vector__deinit(&batch->moments);
	tally_contexts__deinit(&batch->contexts);
	vector__deinit(&batch->new_frames);
}

void frame_translation__deinit(struct frame_translation *translation)
{
	vector__deinit(&translation->by_frame);
	vector__deinit(&translation->runs);
}

__attribute__((noinline)) static uint32_t
context_of(struct tally_batch *batch, const struct tally *tally, struct resolver *resolver,
	   const struct resolved_sample *sample, struct branch_traits branch)
{
	uint64_t key[TALLY_MAX_ATTRIBUTES + 2], *word = key;
	const bool rests = tally->options.counts_cpus && sample->is_idle;

	*word++ = (rests ? CONTEXT_AT_REST : 0) | (uint64_t)branch.flags << 48 |
		  (uint64_t)branch.cycles << 32 | sample->event->index;
	vector__for_each (attribute, &tally->options.attributes)
		*word++ = attribute__value(*attribute, resolver, sample);
	if (tally->by_thread)
		*word++ = sample->task->serial;

	const uint32_t id =
		intern_table__add(&batch->contexts.keys, key, (word - key) * sizeof(*key));

	if (UNLIKELY(id == batch->contexts.all.count)) {
		struct tally_context context = { *sample, branch, sample->task->serial, rests };

		context.sample.fields = NULL;
		context.sample.task = NULL;
		vector__push(&batch->contexts.all, context);
	}
	return id;
}

static inline uint32_t recall_context(struct tally_batch *batch, const struct tally *tally,
				      struct resolver *resolver,
				      const struct resolved_sample *sample)
{
	struct recent_context *recent =
		&batch->recent[(uint32_t)sample->tid % ARRAY_SIZE(batch->recent)];

	if (UNLIKELY(recent->serial != sample->task->serial || recent->event != sample->event ||
		     recent->comm != sample->comm || recent->cgroup != sample->cgroup ||
		     recent->command_line != sample->command_line ||
		     recent->container != sample->container || recent->uid != sample->uid ||
		     recent->pid != sample->pid || tally->context_varies))
		*recent = (struct recent_context){ sample->event,
						   sample->comm,
						   sample->command_line,
						   sample->cgroup,
						   sample->container,
						   sample->task->serial,
						   sample->uid,
						   sample->pid,
						   context_of(batch, tally, resolver, sample,
							      (struct branch_traits){}) };
	return recent->context;
}

static inline uint32_t in_role(frame_id frame, enum frame_role role)
{
	return frame * ROLE_COUNT + role;
}

/* Returns the length of the path. */
static uint32_t add_stack(struct tally_batch *batch, struct resolver *resolver,
			  const struct resolved_sample *sample)
{
	const struct stack stack = resolver__calls(resolver, sample);

	vector__reserve(&batch->paths, batch->paths.count + 1 + stack.depth);

	uint32_t *path = batch->paths.items + batch->paths.count;

	path[0] = in_role(sample->frame, ROLE_SAMPLED);
	for (uint32_t i = 0; i < stack.depth; i++)
		path[1 + i] = in_role(stack.frames[i], ROLE_CALL + stack.is_return_address[i]);
	batch->paths.count += 1 + stack.depth;
	return 1 + stack.depth;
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

__attribute__((noinline)) static void add_branches(struct tally_batch *batch,
						   const struct tally *tally,
						   struct resolver *resolver,
						   const struct resolved_sample *sample)
{
	for (uint64_t i = 0; i < sample->fields->branch_count; i++) {
		struct perf_branch_entry branch;

		memcpy(&branch, sample->fields->branches + i * sizeof(branch), sizeof(branch));
		vector__push(
			&batch->paths,
			in_role(resolver__frame_at(resolver, sample, branch.from), ROLE_SAMPLED));
		vector__push(&batch->paths, in_role(resolver__frame_at(resolver, sample, branch.to),
						    ROLE_SAMPLED));
		vector__push(&batch->entries,
			     (struct tally_entry){
				     context_of(batch, tally, resolver, sample, traits_of(&branch)),
				     .path = 2, .samples = 1, .period = 1 });
	}
}

static struct moment moment_of(const struct session *session, const struct resolved_sample *sample)
{
	const struct wait *wait =
		sample->event == session->weights.off_cpu_event ? sample->fields->wait : NULL;

	return (struct moment){
		session->series && sample->time ? wall_clock__of(session->clock, sample->time)
						: sample->time,
		sample->period,
		.count = wait ? MAX(wait->fixed.count, 1U) : 1,
	};
}

void tally_batch__add(struct tally_batch *batch, const struct tally *tally,
		      struct resolver *resolver, const struct resolved_sample *sample)
{
	if (UNLIKELY(tally->options.branches)) {
		add_branches(batch, tally, resolver, sample);
		return;
	}
	if (UNLIKELY(tally->options.spare_moments))
		vector__push(&batch->moments, moment_of(tally->session, sample));
	vector__push(&batch->entries,
		     (struct tally_entry){
			     .context = recall_context(batch, tally, resolver, sample),
			     .path = tally->options.stacks ? add_stack(batch, resolver, sample)
							   : in_role(sample->frame, ROLE_SAMPLED),
			     .samples = 1,
			     .period = sample->period,
		     });
}

struct counter {
	struct tally *tally;
	struct frames *frames;
	struct frame_translation *translation;
	bool is_foreign;
	struct u32_vector contexts; /* the tally's, by the batch's */
	struct u32_vector paths; /* of one step, translated */
};

static void counter__deinit(struct counter *counter)
{
	vector__deinit(&counter->contexts);
	vector__deinit(&counter->paths);
}

static void import_frames(struct counter *counter, const struct tally_batch *batch)
{
	struct u32_vector *by_frame = &counter->translation->by_frame;
	const size_t first = by_frame->count / ROLE_COUNT, count = batch->new_frames.count;

	vector__extend(by_frame,
		       (counter->is_foreign ? first + count : counter->frames->all.count) *
			       ROLE_COUNT);
	for (size_t i = 0; i < count; i++) {
		const struct frame *soon =
			&batch->new_frames.items[MIN(i + PREFETCH_DISTANCE, count - 1)];

		frames__prefetch_offset(counter->frames, soon->dso, soon->mode, soon->offset);
		by_frame->items[in_role(first + i, ROLE_IMPORTED)] =
			frames__import(counter->frames, &batch->new_frames.items[i]);
	}
}

/* A JIT's names are known only at the end of its life. */
static frame_id coarsen(const struct counter *counter, frame_id frame)
{
	const struct dso *dso = frames__get(counter->frames, frame)->dso;

	return counter->tally->options.grain == GRAIN_FUNCTION && dso && dso->kind != DSO_JIT
		       ? frames__function(counter->frames, frame)
		       : frame;
}

__attribute__((noinline)) static uint32_t learn_translation(struct counter *counter, uint32_t index)
{
	struct frame_translation *translation = counter->translation;
	const enum frame_role role = index % ROLE_COUNT;
	const uint32_t place = translation->runs.count;
	struct frame_run run = { counter->is_foreign ? translation->by_frame.items[index - role]
						     : index / ROLE_COUNT,
				 1 };

	if (role != ROLE_SAMPLED && counter->tally->session->options.stacks.inlines)
		run = frames__expand(counter->frames, run.first, role == ROLE_RETURN);
	if (run.count == 1)
		return translation->by_frame.items[index] = coarsen(counter, run.first) + 1;
	vector__push(&translation->runs, run.count);
	for (uint32_t i = 0; i < run.count; i++)
		vector__push(&translation->runs, coarsen(counter, run.first + i));
	return translation->by_frame.items[index] = IS_RUN | place;
}

static inline uint32_t translate(struct counter *counter, uint32_t index)
{
	return counter->translation->by_frame.items[index] ?: learn_translation(counter, index);
}

/* Appends to the counter's paths, and returns the new length. */
static inline uint32_t translate_path(struct counter *counter, const uint32_t *path,
				      uint32_t length)
{
	struct u32_vector *paths = &counter->paths;
	const size_t start = paths->count;
	size_t end = start;

	vector__reserve(paths, end + length);
	for (uint32_t i = 0; i < length; i++) {
		const uint32_t translated = translate(counter, path[i]);

		if (LIKELY(translated < IS_RUN)) {
			paths->items[end++] = translated - 1;
			continue;
		}

		const uint32_t *run = &counter->translation->runs.items[translated - IS_RUN];

		vector__reserve(paths, end + *run + length);
		for (uint32_t level = 0; level < *run; level++)
			paths->items[end++] = run[1 + level];
	}
	paths->count = end;
	return end - start;
}

/* Returns the paths of the entries that follow. */
static const uint32_t *intern_paths(struct counter *counter, struct tally_entry *additions,
				    size_t count, const uint32_t *paths)
{
	struct intern_key keys[SAMPLES_PER_STEP] = {};
	uint32_t ids[SAMPLES_PER_STEP];

	counter->paths.count = 0;
	for (size_t i = 0; i < count; paths += additions[i++].path)
		keys[i].size = translate_path(counter, paths, additions[i].path) * sizeof(frame_id);
	for (size_t i = 0, start = 0; i < count; start += keys[i++].size)
		keys[i].bytes = (const char *)counter->paths.items + start;
	intern_table__add_all(&counter->tally->paths, keys, count, ids);
	for (size_t i = 0; i < count; i++)
		additions[i].path = ids[i];
	return paths;
}

static void translate_frames(struct counter *counter, struct tally_entry *additions, size_t count)
{
	for (size_t i = 0; i < count; i++)
		prefetch(&counter->translation->by_frame.items[additions[i].path]);
	for (size_t i = 0; i < count; i++)
		additions[i].path = translate(counter, additions[i].path) - 1;
}

/* 'moments' may be NULL. */
static void count_entries(struct counter *counter, struct tally_entry *additions, size_t count,
			  const struct moment *moments)
{
	struct tally *tally = counter->tally;
	uint32_t known[SAMPLES_PER_STEP];

	for (size_t i = 0; i < count; i++) {
		additions[i].context = counter->contexts.items[additions[i].context];
		pair_map__prefetch(&tally->entry_by_path, additions[i].path, additions[i].context);
	}
	for (size_t i = 0; i < count; i++) {
		known[i] = pair_map__get(&tally->entry_by_path, additions[i].path,
					 additions[i].context);
		if (known[i] != ID_NONE)
			prefetch(&tally->entries.items[known[i]].period);
	}
	for (size_t i = 0; i < count; i++) {
		if (known[i] == ID_NONE) {
			known[i] = tally__count_entry(tally, &additions[i]);
			continue;
		}
		tally->entries.items[known[i]].samples += additions[i].samples;
		tally->entries.items[known[i]].period += additions[i].period;
	}
	for (size_t i = 0; moments && i < count; i++) {
		vector__push(&tally->moments.all, moments[i]);
		vector__last(&tally->moments.all)->entry = known[i];
	}
}

void tally_batch__count(struct tally_batch *batch, struct tally *tally,
			struct frame_translation *translation, bool is_foreign)
{
	CLEANUP(counter__deinit)
	struct counter counter = { tally, &tally->session->resolver.frames, translation,
				   is_foreign };
	const uint32_t *paths = batch->paths.items;

	if (tally->options.counts_cpus) {
		vector__for_each (entry, &batch->entries)
			weights__note_period(&tally->session->weights,
					     batch->contexts.all.items[entry->context].sample.event,
					     entry->period);
	}
	import_frames(&counter, batch);
	for (uint32_t i = 0; i < batch->contexts.all.count; i++)
		vector__push(&counter.contexts,
			     tally_contexts__copy(&tally->contexts, &batch->contexts, i));
	for (size_t done = 0; done < batch->entries.count; done += SAMPLES_PER_STEP) {
		const size_t count = MIN(batch->entries.count - done, (size_t)SAMPLES_PER_STEP);
		struct tally_entry *additions = batch->entries.items + done;

		if (tally__has_paths(tally))
			paths = intern_paths(&counter, additions, count, paths);
		else
			translate_frames(&counter, additions, count);
		count_entries(&counter, additions, count,
			      batch->moments.count ? batch->moments.items + done : NULL);
	}
	/* With room to grow in, so that the time this takes is spread over many. */
	if (tally->moments.all.count / 2 > tally->entries.count + tally->options.spare_moments)
		moments__thin(&tally->moments, tally->entries.count, tally->options.spare_moments);
	batch->moments.count = batch->entries.count = batch->paths.count = batch->new_frames.count =
		0;
	tally_contexts__deinit(&batch->contexts);
	memset(batch->recent, 0, sizeof(batch->recent));
}
