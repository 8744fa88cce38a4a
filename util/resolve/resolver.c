#include "util/resolve/resolver.h"

#include "util/resolve/filter.h"

enum { PREFETCH_DISTANCE = 24 };

void resolver__init(struct resolver *resolver, struct session *session)
{
	*resolver = (struct resolver){ .session = session, .scratch = OUTPUT_MEMORY };
	frames__init(&resolver->frames, &session->names, session->dsos, session->sources,
		     session->recording);
	resolver->frames.joins_namesakes = session->series;
	resolver->frames.shows_full_paths = session->options.full_source_paths;
	resolver->cuts = session->rules.cuts ? &session->rules : NULL;
	resolver->stacks = stack_resolver__new(&session->options.stacks, session->recording,
					       &resolver->frames);
}

void resolver__deinit(struct resolver *resolver)
{
	stack_resolver__delete(resolver->stacks);
	stack_resolver__delete(resolver->leaves);
	stack_resolver__delete(resolver->side_stacks);
	vector__deinit(&resolver->wait_rules.by_frame);
	frames__deinit(&resolver->frames);
	vector__deinit(&resolver->event_names);
	vector__deinit(&resolver->rule_matches);
	vector__deinit(&resolver->tracepoints);
	output__deinit(&resolver->scratch);
}

void resolver__begin(struct resolver *resolver, struct chunk *chunk)
{
	resolver->chunk = chunk;
	resolver->taken = resolver->rest_of_sleep = resolver->next = resolver->count = 0;
}

struct stack_resolver *resolver__side_stacks(struct resolver *resolver)
{
	static const struct stack_options options = { .view = FRAMES_ALL };

	if (!resolver->side_stacks)
		resolver->side_stacks = stack_resolver__new(&options, resolver->session->recording,
							    &resolver->frames);
	return resolver->side_stacks;
}

/* What a thread was doing at a moment of a wait or of the run before it, and until when. */
static enum wait_state state_at(const struct private_wait *wait, uint64_t time, uint64_t *until)
{
	const uint64_t lengths[] = { wait->times.runnable, wait->times.throttled,
				     wait->times.blocked };
	const enum wait_state states[] = { STATE_RUNNABLE, STATE_THROTTLED, wait->state };

	*until = wait->end;
	for (size_t i = 0; i < ARRAY_SIZE(lengths); *until -= lengths[i++]) {
		if (time >= *until - lengths[i])
			return states[i];
	}
	return STATE_RUNNING;
}

/*
 * An off-CPU sample stands for the 'period' before its time. Gives the next part of that which lies
 * in one range of --time and, if need be, in one step of the attribute 'time' and in one state; or
 * NULL.
 */
__attribute__((noinline)) static struct sample *
clip_sleep(struct resolver *resolver, const struct sample *whole, struct sample *part)
{
	const struct session *session = resolver->session;
	const struct private_wait *wait = &whole->wait->fixed;
	const uint64_t length =
		whole->period + (session->options.gives_runs ? wait->times.running : 0);
	struct time_span span = { resolver->rest_of_sleep ?: whole->time - length,
				  whole->time - 1 };
	uint64_t until = 0;

	*part = *whole;
	resolver->rest_of_sleep = 0;
	if (!length)
		return part;
	if (!time_ranges__clip(&session->times, &span))
		return NULL;
	if (session->splits_sleeps)
		span.last =
			span.first + MIN(span.last - span.first,
					 session__time_quantum(session) - 1 -
						 session__time_into_quantum(session, span.first));
	if (session->tells_states) {
		state_at(wait, span.first, &until);
		span.last = MIN(span.last, until - 1);
	}
	part->period = span.last + 1 - span.first;
	part->time = span.last + !(session->times.count || session->splits_sleeps);
	if (span.last < whole->time - 1)
		resolver->rest_of_sleep = span.last + 1;
	return part;
}

/* NULL if the record is malformed, or nothing is left of it. */
static inline struct sample *decode(struct resolver *resolver, const struct chunk_item *item,
				    struct sample *fields)
{
	const struct record *record = &item->record;
	struct chunk *chunk = resolver->chunk;

	if (UNLIKELY(item->completed != ID_NONE))
		return record->event->merged == resolver->session->weights.off_cpu_event
			       ? clip_sleep(resolver, &chunk->completed.items[item->completed],
					    fields)
			       : &chunk->completed.items[item->completed];
	if (LIKELY(record__as_sample(record, fields)))
		return fields;
	damage__add_record(&chunk->damage, record);
	return NULL;
}

static inline void find_cgroup(const struct session *session, struct resolved_sample *sample)
{
	const struct cgroup *cgroup =
		cgroup_table__find(&session->machine.cgroups, sample->fields->cgroup_id);

	sample->cgroup = cgroup ? cgroup->path : session->unknown;
	sample->container = cgroup ? cgroup->container : session->unknown;
}

__attribute__((noinline)) static void move_leaf(struct resolver *resolver,
						struct task_snapshot *task,
						const struct recorded_event *event,
						struct sample *fields)
{
	const struct session *session = resolver->session;

	if (!resolver->leaves)
		resolver->leaves = stack_resolver__new(&session->options.stacks, session->recording,
						       &resolver->frames);
	resolver->frames.time = fields->time;
	stack_resolver__move_leaf(resolver->leaves, task, event, fields);
}

__attribute__((noinline)) static void judge_wait(struct resolver *resolver,
						 const struct recorded_event *event,
						 struct resolved_sample *sample)
{
	const struct private_wait *wait = &sample->fields->wait->fixed;
	uint64_t until = 0;

	/* A part's time is its end, or its last moment. */
	sample->verdict.state = state_at(wait, sample->time - MIN(sample->period - 1, 1U), &until);
	if (sample->verdict.state <= STATE_THROTTLED || wait->flags & WAIT_IS_SETTLED)
		return;
	sample->verdict.is_for_work = wait->flags & WAIT_IS_FOR_WORK;
	resolver->frames.time = sample->time;
	wait_rules__judge(&resolver->wait_rules, &resolver->frames,
			  stack_resolver__list(resolver__side_stacks(resolver), sample->task, event,
					       sample->fields, 0),
			  &sample->verdict);
}

/* Fills in all but the frame. False if the sample is dropped. */
static inline bool take_sample(struct resolver *resolver, const struct chunk_item *item,
			       uint32_t place)
{
	struct session *session = resolver->session;
	struct chunk *chunk = resolver->chunk;
	struct resolved_sample *sample = &resolver->samples[place];
	struct task_snapshot *task = &chunk->tasks.items[item->task];
	struct sample *fields = decode(resolver, item, &resolver->fields[place]);

	if (UNLIKELY(!fields || (resolver->ranges &&
				 !filter__in_range(resolver->ranges, fields->time, fields->cpu))))
		return false;
	if (UNLIKELY(task_snapshot__has_view(task)) && !session->options.no_frames)
		move_leaf(resolver, task, item->record.event, fields);
	*sample = (struct resolved_sample){
		.event = item->record.event->merged,
		.time = fields->time,
		.period = fields->period,
		.pid = fields->pid,
		.tid = fields->tid,
		.cpu = fields->cpu,
		.uid = task->uid,
		.comm = task->comm,
		.command_line = task->command_line,
		.frame = ID_NONE,
		.is_idle = task->is_idle,
		.fields = fields,
		.task = task,
	};
	if (sample->event->attr.sample_type & PERF_SAMPLE_CGROUP)
		find_cgroup(session, sample);
	if (UNLIKELY(session->tells_states) && fields->wait)
		judge_wait(resolver, item->record.event, sample);
	if (UNLIKELY(session->options.weighs_accesses))
		sample->period = fields->weight ?: 1;
	return LIKELY(!session->weights.changes_samples) ||
	       weights__apply(&session->weights, sample, item->running_threads);
}

/* Of a callchain in user space, the nearest caller is the one that varies most. */
static inline void prefetch_caller(struct resolver *resolver, const struct resolved_sample *sample)
{
	enum { CALLER = 2 }; /* after the marker and the instruction pointer */
	const struct sample *fields = sample->fields;

	if (fields->callchain_count <= CALLER || fields->mode != PERF_RECORD_MISC_USER)
		return;

	const uint64_t address = load_u64(fields->callchain + CALLER * sizeof(address));
	const struct mapping *mapping = address_space__recall(&sample->task->user, address);

	if (mapping)
		frames__prefetch(&resolver->frames, mapping, fields->mode, address);
}

static inline void find_functions(struct resolver *resolver, const struct mapping **mappings,
				  uint32_t count)
{
	struct frames *frames = &resolver->frames;

	for (uint32_t i = 0; i < count; i++) {
		const struct file_pieces *pieces = frames__pieces(frames, mappings[i]);
		const uint32_t *slice =
			pieces ? start_index__slice(&pieces->index,
						    resolver->samples[i].fields->ip -
							    mappings[i]->bias)
			       : NULL;

		if (slice) {
			prefetch(pieces->all.items + MAX(slice[0], 1U) - 1);
			prefetch(pieces->all.items + slice[1] - 1);
		}
	}
	for (uint32_t i = 0; i < count; i++) {
		struct resolved_sample *sample = &resolver->samples[i];

		frames->time = sample->time;
		sample->frame = frames__add_function(frames, mappings[i], sample->fields->mode,
						     sample->fields->ip);
	}
}

static inline void find_frames(struct resolver *resolver, const struct mapping **mappings,
			       uint32_t count)
{
	struct frames *frames = &resolver->frames;

	for (uint32_t i = 0; i < count; i++) {
		struct resolved_sample *sample = &resolver->samples[i];
		const uint64_t start = mappings[i] ? mappings[i]->bias : 0;

		frames->time = sample->time;
		sample->frame =
			frames__add(frames, mappings[i], sample->fields->mode,
				    frames->grain == GRAIN_OBJECT ? start : sample->fields->ip);
	}
}

static inline const struct mapping *locate(struct resolver *resolver,
					   const struct resolved_sample *sample)
{
	const struct sample *fields = sample->fields;
	const struct mapping *mapping =
		task_snapshot__mapping(sample->task, fields->mode, fields->ip);

	if (resolver->frames.grain != GRAIN_OBJECT)
		frames__prefetch(&resolver->frames, mapping, fields->mode, fields->ip);
	prefetch_caller(resolver, sample);
	return mapping;
}

/* A sample without a stack is judged by its own function. */
__attribute__((noinline)) static void judge_stacks(struct resolver *resolver, uint32_t count)
{
	for (const struct session_item *item = resolver->items; item < resolver->items + count;
	     item++) {
		if (!item->sample)
			continue;

		struct resolved_sample *sample =
			&resolver->samples[item->sample - resolver->samples];

		resolver->frames.time = sample->time;

		const struct stack calls =
			stack_resolver__list(resolver__side_stacks(resolver), sample->task,
					     item->record->event, sample->fields, 0);
		const frame_id own =
			calls.depth ? ID_NONE
				    : resolver__frame_at(resolver, sample, sample->fields->ip);
		const struct stack_verdict verdict = stack_rules__judge(
			&resolver->session->rules, &resolver->rule_matches, &resolver->frames,
			calls.depth ? calls : (struct stack){ &own, .depth = 1 });

		sample->is_hidden = verdict.is_hidden;
		sample->parent = verdict.parent;
		sample->frame = verdict.leaf == ID_NONE ? sample->frame : verdict.leaf;
	}
}

__attribute__((flatten)) bool resolver__step(struct resolver *resolver)
{
	const struct chunk *chunk = resolver->chunk;
	const bool needs_frames = !resolver->session->options.no_frames;
	const struct mapping *mappings[RESOLVER_STEP];
	size_t taken = resolver->taken;
	uint32_t count = 0, samples = 0;

	while (count < RESOLVER_STEP && taken < chunk->items.count) {
		const struct chunk_item *item = &chunk->items.items[taken++];
		const struct resolved_sample *sample = &resolver->samples[samples];

		record__prefetch(
			&chunk->items.items[MIN(taken + PREFETCH_DISTANCE, chunk->items.count - 1)]
				 .record);
		if (UNLIKELY(item->task == ID_NONE)) {
			resolver->items[count++] =
				(struct session_item){ SESSION_RECORD, &item->record };
		} else if (take_sample(resolver, item, samples)) {
			resolver->items[count++] =
				(struct session_item){ SESSION_SAMPLE, &item->record, sample };
			mappings[samples++] = needs_frames ? locate(resolver, sample) : NULL;
		}
		taken -= resolver->rest_of_sleep != 0;
	}
	if (needs_frames && resolver->frames.grain == GRAIN_FUNCTION)
		find_functions(resolver, mappings, samples);
	else if (needs_frames)
		find_frames(resolver, mappings, samples);
	if (UNLIKELY(resolver->session->rules.judges))
		judge_stacks(resolver, count);
	resolver->taken = taken;
	resolver->next = 0;
	resolver->count = count;
	return count;
}

frame_id resolver__frame_at(struct resolver *resolver, const struct resolved_sample *sample,
			    uint64_t address)
{
	static const uint8_t modes[] = { PERF_RECORD_MISC_USER, PERF_RECORD_MISC_KERNEL };

	resolver->frames.time = sample->time;
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		const struct mapping *mapping =
			task_snapshot__mapping(sample->task, modes[i], address);

		if (mapping)
			return frames__add(&resolver->frames, mapping, modes[i], address);
	}
	return frames__add(&resolver->frames, NULL, modes[address >> 63], address);
}

const struct name *resolver__event_name(struct resolver *resolver,
					const struct recorded_event *event)
{
	vector__extend(&resolver->event_names, (size_t)event->index + 1);

	const struct name **name = &resolver->event_names.items[event->index];

	if (!*name)
		*name = session__event_name(resolver->session, event);
	return *name;
}

void resolver__take_counts(struct resolver *resolver, const struct resolver *other)
{
	stack_resolver__take_counts(resolver->stacks, other->stacks);
}
