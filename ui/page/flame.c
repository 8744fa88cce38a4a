#include "ui/page/flame.h"

#include <inttypes.h>
#include <strings.h>

static const struct {
	const char *name;
	enum attribute_id attribute;
} groupings[GROUPING_COUNT] = {
	[GROUP_BY_NONE] = { "none", ATTRIBUTE_EVENT },
	[GROUP_BY_COMM] = { "comm", ATTRIBUTE_COMM },
	[GROUP_BY_PROCESS] = { "process", ATTRIBUTE_PID },
	[GROUP_BY_THREAD] = { "thread", ATTRIBUTE_TID },
	[GROUP_BY_USER] = { "user", ATTRIBUTE_USER },
	[GROUP_BY_CGROUP] = { "cgroup", ATTRIBUTE_CGROUP },
	[GROUP_BY_CONTAINER] = { "container", ATTRIBUTE_CONTAINER },
	[GROUP_BY_HOST] = { "host", ATTRIBUTE_HOST },
	[GROUP_BY_CMDLINE] = { "cmdline", ATTRIBUTE_CMDLINE },
};

/* Translates one profile. The vectors hold ids plus one, and 0 for what has not been met yet. */
struct flame_loader {
	struct flame *flame;
	const struct profile *profile;
	enum flame_side side;
	struct matcher *matcher; /* NULL without a baseline */
	struct u32_vector event_by_index, label_by_frame, stack_by_path, context_by_context,
		row_by_entry;
	struct id_map last_by_pid, last_by_ids; /* contexts */
	struct u32_vector stack; /* scratch */
};

void flame__deinit(struct flame *flame)
{
	vector__deinit(&flame->events);
	vector__deinit(&flame->labels);
	vector__deinit(&flame->rows);
	vector__deinit(&flame->moments.all);
	names__deinit(&flame->names);
	intern_table__deinit(&flame->label_keys);
	intern_table__deinit(&flame->contexts);
	intern_table__deinit(&flame->stacks);
	id_map__deinit(&flame->row_by_key);
}

static void flame_loader__deinit(struct flame_loader *loader)
{
	vector__deinit(&loader->event_by_index);
	vector__deinit(&loader->label_by_frame);
	vector__deinit(&loader->stack_by_path);
	vector__deinit(&loader->context_by_context);
	id_map__deinit(&loader->last_by_pid);
	id_map__deinit(&loader->last_by_ids);
	vector__deinit(&loader->stack);
	vector__deinit(&loader->row_by_entry);
}

const char *flame_grouping__name(enum flame_grouping grouping)
{
	return groupings[grouping].name;
}

const struct attribute *flame_grouping__attribute(enum flame_grouping grouping)
{
	return attribute__get(groupings[grouping].attribute);
}

struct error *flame_grouping__parse(const char *text, enum flame_grouping *grouping)
{
	AUTO_FREE char *copy = xstrdup(text);
	const char *word = text__trim(copy);

	for (*grouping = 0; *grouping < GROUPING_COUNT; ++*grouping) {
		const char *alias = attribute__get(groupings[*grouping].attribute)->name;

		if (strcasecmp(word, groupings[*grouping].name) == 0 ||
		    (*grouping != GROUP_BY_NONE && strcasecmp(word, alias) == 0))
			return NULL;
	}
	return error__hint(
		error__usage("cannot group by '%s'", word),
		"choose none, comm, process, thread, user, cgroup, container, host or cmdline");
}

/* What makes two labels the same. */
struct label_key {
	uint32_t name, object;
	enum flame_kind kind;
};

static uint32_t add_label(struct flame *flame, struct flame_label label, struct label_key key)
{
	const uint32_t id = intern_table__add(&flame->label_keys, &key, sizeof(key));

	if (id == flame->labels.count)
		vector__push(&flame->labels, label);
	return id;
}

static uint32_t add_group(struct flame *flame, const char *text)
{
	const struct name *name = names__add(&flame->names, text);

	return add_label(flame,
			 (struct flame_label){ name, names__add(&flame->names, ""), FLAME_GROUP },
			 (struct label_key){ .name = name->id, .kind = FLAME_GROUP });
}

/* The matcher counts the baseline as its first side. */
static uint32_t matcher_side(const struct flame_loader *loader)
{
	return loader->side == FLAME_AFTER;
}

static enum flame_kind kind_of(const struct frame *frame, bool resolved)
{
	if (frame->inlined)
		return FLAME_INLINED;
	if (frame->mode == PERF_RECORD_MISC_KERNEL || frame->mode == PERF_RECORD_MISC_GUEST_KERNEL)
		return FLAME_KERNEL;
	if (frame->dso && (frame->dso->kind == DSO_JIT || frame->dso->kind == DSO_SOURCE))
		return FLAME_JIT;
	return resolved && frame->dso ? FLAME_USER : FLAME_UNRESOLVED;
}

/* Addresses would make a box each. A function's start means nothing in another recording. */
static const struct name *name_unresolved(struct flame_loader *loader, frame_id id)
{
	SCRATCH(text);

	frames__print_nameless(&loader->profile->session->resolver.frames, id, !loader->matcher,
			       &text);
	return names__add_bytes(&loader->flame->names, text.data, text.length);
}

static uint32_t label_of_frame(struct flame_loader *loader, frame_id id)
{
	struct flame *flame = loader->flame;
	struct frames *frames = &loader->profile->session->resolver.frames;
	const struct name *symbol = frames__symbol_name(frames, id);
	const struct frame *frame = frames__get(frames, id);
	const char *object = frame->dso ? frame->dso->short_name->raw : "";
	const struct name *name =
		symbol ? names__add(&flame->names, symbol->raw) : name_unresolved(loader, id);
	const struct flame_label label = { name, names__add(&flame->names, object),
					   kind_of(frame, symbol) };
	struct label_key key = { name->id };

	if (loader->matcher)
		key.name = matcher__function(loader->matcher, matcher_side(loader), id);
	else if (!flame->by_name)
		key = (struct label_key){ name->id, label.object->id, label.kind };
	return add_label(flame, label, key);
}

static uint32_t *slot_of(struct u32_vector *cache, uint32_t key)
{
	vector__extend(cache, (size_t)key + 1);
	return &cache->items[key];
}

static uint32_t stack_of(struct flame_loader *loader, const struct tally_entry *entry)
{
	uint32_t *stack = slot_of(&loader->stack_by_path, entry->path);

	if (*stack)
		return *stack - 1;

	const struct frame_list list = profile__frames(loader->profile, entry);

	vector__reserve(&loader->stack, list.count);
	for (uint32_t i = 0; i < list.count; i++) {
		uint32_t *label = slot_of(&loader->label_by_frame, list.frames[i]);

		if (!*label)
			*label = 1 + label_of_frame(loader, list.frames[i]);
		loader->stack.items[list.count - 1 - i] = *label - 1;
	}
	*stack = 1 + intern_table__add(&loader->flame->stacks, loader->stack.items,
				       list.count * sizeof(uint32_t));
	return *stack - 1;
}

static uint32_t label_of_task(struct flame *flame, const struct name *comm, int32_t id)
{
	AUTO_FREE char *text = xasprintf("%s (%d)", comm->raw, id);

	return add_group(flame, text);
}

static uint64_t ids_of(const struct resolved_sample *sample)
{
	return (uint64_t)(uint32_t)sample->pid << 31 ^ (uint32_t)sample->tid;
}

static const struct resolved_sample *sample_of(const struct flame_loader *loader, uint32_t context)
{
	return &loader->profile->tally.contexts.all.items[context].sample;
}

/* A thread goes by its last name. A process goes by its main thread, or else by any. */
static void find_last_contexts(struct flame_loader *loader)
{
	const struct tally *tally = &loader->profile->tally;
	AUTO_FREE uint64_t *ends = xcalloc(tally->contexts.all.count + 1, sizeof(*ends));

	vector__for_each (moment, &loader->flame->moments.all) {
		uint64_t *end = &ends[tally->entries.items[moment->entry].context];

		*end = MAX(*end, moment->time);
	}
	for (uint32_t context = 0; context < tally->contexts.all.count; context++) {
		const struct resolved_sample *sample = sample_of(loader, context);
		const uint32_t last = id_map__get(&loader->last_by_ids, ids_of(sample));

		if (last != ID_NONE && ends[last] > ends[context])
			continue;
		id_map__set(&loader->last_by_ids, ids_of(sample), context);
		if (sample->tid == sample->pid ||
		    id_map__get(&loader->last_by_pid, sample->pid) == ID_NONE)
			id_map__set(&loader->last_by_pid, sample->pid, context);
	}
}

static uint32_t label_of_group(struct flame_loader *loader, uint32_t context,
			       enum flame_grouping grouping)
{
	const struct resolved_sample *sample = sample_of(loader, context);
	struct flame *flame = loader->flame;

	if (grouping == GROUP_BY_PROCESS)
		return label_of_task(
			flame,
			sample_of(loader, id_map__get(&loader->last_by_pid, sample->pid))->comm,
			sample->pid);
	/* On a timeline, it is one strip. */
	if (grouping == GROUP_BY_THREAD && loader->profile->spare_moments)
		sample = sample_of(loader, id_map__get(&loader->last_by_ids, ids_of(sample)));
	if (grouping == GROUP_BY_THREAD)
		return label_of_task(flame, sample->comm, sample->tid);

	const struct name *name =
		profile__describe(loader->profile, context, groupings[grouping].attribute);

	if (grouping == GROUP_BY_COMM && loader->matcher)
		name = matcher__command(loader->matcher, matcher_side(loader), name);
	return add_group(flame, name->raw);
}

static uint32_t text_of_wait(const struct flame_loader *loader, uint32_t context,
			     enum attribute_id id)
{
	const char *text = profile__has(loader->profile, id)
				   ? profile__describe(loader->profile, context, id)->raw
				   : "";

	return names__add(&loader->flame->names, strcmp(text, "-") == 0 ? "" : text)->id;
}

static uint32_t context_of(struct flame_loader *loader, uint32_t id, uint32_t event)
{
	uint32_t *known = slot_of(&loader->context_by_context, id);
	struct flame_context context = { event };

	if (*known)
		return *known - 1;
	for (enum flame_grouping grouping = GROUP_BY_COMM; grouping < GROUPING_COUNT; grouping++) {
		if (loader->flame->groupings >> grouping & 1)
			context.groups[grouping] = label_of_group(loader, id, grouping);
	}
	context.waker = context.awaited = names__add(&loader->flame->names, "")->id;
	if (loader->profile->spare_moments) {
		const struct resolved_sample *sample = sample_of(loader, id);

		context.pid = sample->pid;
		context.tid = sample->tid;
		context.state = sample->verdict.state;
		context.waker = text_of_wait(loader, id, ATTRIBUTE_WAKER);
		context.awaited = text_of_wait(loader, id, ATTRIBUTE_AWAITED);
	}
	*known = 1 + intern_table__add(&loader->flame->contexts, &context, sizeof(context));
	return *known - 1;
}

static struct flame_event describe_event(struct flame_loader *loader,
					 const struct recorded_event *event)
{
	struct session *session = loader->profile->session;

	return (struct flame_event){
		.name = names__add(&loader->flame->names, session__event_name(session, event)->raw),
		.type = event->attr.type,
		.config = event->attr.config,
		.interval = event->attr.freq && event->attr.sample_freq
				    ? NSEC_PER_SEC / event->attr.sample_freq
				    : 0,
		.counts_time = weights__are_times(&session->weights, event),
		.is_off_cpu = event == session->weights.off_cpu_event,
	};
}

/* The same name, or else the same thing counted: modifiers differ between root and other users. */
static uint32_t counterpart_of(const struct flame *flame, struct flame_event old)
{
	uint32_t similar = ID_NONE;

	for (uint32_t i = flame->events.count; i--;) {
		const struct flame_event *event = &flame->events.items[i];
		const bool both_clocks = event->counts_time && old.counts_time;

		if (event->name == old.name)
			return i;
		if (event->is_off_cpu == old.is_off_cpu && old.type != PERF_TYPE_TRACEPOINT &&
		    (both_clocks || (event->type == old.type && event->config == old.config)))
			similar = i;
	}
	return similar;
}

static void match_events(struct flame_loader *loader)
{
	const enum flame_side side = loader->side;
	struct flame *flame = loader->flame;

	vector__for_each (recorded, &loader->profile->session->recording->events) {
		const struct flame_event event = describe_event(loader, *recorded);

		if (side == FLAME_AFTER)
			vector__push(&flame->events, event);
		vector__push(&loader->event_by_index, side == FLAME_AFTER
							      ? (*recorded)->index
							      : counterpart_of(flame, event));
	}
}

static void add_entry(struct flame_loader *loader, const struct tally_entry *entry)
{
	const uint32_t event =
		loader->event_by_index
			.items[profile__context(loader->profile, entry)->event->index];
	struct flame *flame = loader->flame;

	if (event == ID_NONE)
		return;

	const struct flame_row row = { context_of(loader, entry->context, event),
				       stack_of(loader, entry) };
	const uint64_t key = (uint64_t)row.context << 32 | row.stack;
	uint32_t index = id_map__get(&flame->row_by_key, key);

	if (index == ID_NONE) {
		index = flame->rows.count;
		id_map__set(&flame->row_by_key, key, index);
		vector__push(&flame->rows, row);
	}
	vector__push(&loader->row_by_entry, index);
	amount__add(&flame->rows.items[index].weights[loader->side],
		    (struct amount){ entry->samples, entry->period });
}

struct error *flame__count(struct flame *flame, struct profile *profile, enum flame_grouping needed)
{
	uint32_t attributes = 1 << ATTRIBUTE_COMM;

	if (needed > GROUP_BY_COMM)
		TRY(attribute__require(attribute__get(groupings[needed].attribute),
				       profile->session));
	flame->groupings |= 1 << needed;
	for (enum flame_grouping grouping = GROUP_BY_PROCESS; grouping < GROUPING_COUNT;
	     grouping++) {
		if (!profile__has(profile, groupings[grouping].attribute))
			flame->groupings &= ~(1U << grouping);
		if (flame->groupings >> grouping & 1)
			attributes |= 1 << groupings[grouping].attribute;
	}
	if (profile->spare_moments)
		attributes |= 1 << ATTRIBUTE_STATE | 1 << ATTRIBUTE_WAKER | 1 << ATTRIBUTE_AWAITED;
	profile->by_function = true;
	return profile__count(profile, attributes);
}

static void load(struct flame *flame, const struct profile *profile, enum flame_side side,
		 struct matcher *matcher)
{
	CLEANUP(flame_loader__deinit)
	struct flame_loader loader = { flame, profile, side, matcher };

	match_events(&loader);
	find_last_contexts(&loader);
	vector__for_each (entry, &profile->tally.entries)
		add_entry(&loader, entry);
	vector__for_each (moment, &flame->moments.all)
		moment->entry = loader.row_by_entry.items[moment->entry];
}

void flame__fill(struct flame *flame, struct profile *profile, const struct profile *baseline)
{
	CLEANUP(matcher__deinit) struct matcher matcher = {};

	flame->has_baseline = baseline;
	if (!baseline) {
		flame->moments = profile->tally.moments;
		flame->has_wall_times = profile->session->series;
		profile->tally.moments = (struct moments){};
		load(flame, profile, FLAME_AFTER, NULL);
		return;
	}
	matcher__add_side(&matcher, &baseline->tally);
	matcher__add_side(&matcher, &profile->tally);
	load(flame, profile, FLAME_AFTER, &matcher);
	load(flame, baseline, FLAME_BEFORE, &matcher);
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(((const struct moment *)left)->time, ((const struct moment *)right)->time);
}

static void sort_by_time(struct moment *moments, size_t count)
{
	size_t sorted = 1;

	while (sorted < count && moments[sorted - 1].time <= moments[sorted].time)
		sorted++;
	if (sorted < count)
		qsort(moments, count, sizeof(*moments), compare_times);
}

void flame__sort_moments(struct flame *flame, struct u32_vector *starts)
{
	const uint32_t contexts = intern_table__count(&flame->contexts);
	struct moments sorted = { .tick_bits = flame->moments.tick_bits };

	vector__extend(starts, (size_t)contexts + 1);
	vector__extend(&sorted.all, flame->moments.all.count);
	vector__for_each (moment, &flame->moments.all)
		starts->items[flame->rows.items[moment->entry].context]++;
	for (uint32_t i = 0; i < contexts; i++)
		starts->items[i + 1] += starts->items[i];
	for (size_t i = sorted.all.count; i-- > 0;) {
		const struct moment *moment = &flame->moments.all.items[i];

		sorted.all.items[--starts->items[flame->rows.items[moment->entry].context]] =
			*moment;
	}
	for (uint32_t i = 0; sorted.all.count && i < contexts; i++)
		sort_by_time(sorted.all.items + starts->items[i],
			     starts->items[i + 1] - starts->items[i]);
	vector__deinit(&flame->moments.all);
	flame->moments = sorted;
}

struct amount flame__total(const struct flame *flame, uint32_t event, enum flame_side side)
{
	struct amount total = {};

	vector__for_each (row, &flame->rows) {
		if (flame__context(flame, row->context)->event == event)
			amount__add(&total, row->weights[side]);
	}
	return total;
}

void flame_event__print_amount(const struct flame_event *event, uint64_t period, struct output *out)
{
	static const char *const times[] = { "ns", "us", "ms", "s" };
	static const char *const counts[] = { "events", "k events", "M events", "G events" };
	double amount = (double)period;
	size_t unit = 0;

	for (; amount >= 1000 && unit + 1 < ARRAY_SIZE(times); unit++)
		amount /= 1000;
	output__printf(out, "%.*f %s",
		       !unit || amount >= 100 ? 0
		       : amount >= 10	      ? 1
					      : 2,
		       amount, (event->counts_time ? times : counts)[unit]);
}
