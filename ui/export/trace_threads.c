#include "ui/export/trace_threads.h"

#include "ui/export/trace_json.h"
#include "ui/export/trace_writer.h"

/* The first of these that the recording has lies on the thread itself. */
enum lane { LANE_CALLS, LANE_WAITS, LANE_STACKS, LANE_COUNT };

/* The others have ids that the kernel never gives out. */
enum { LANE_SHIFT = 24 };

struct open_slice {
	const struct name *name;
	uint64_t start;
};

struct drawn_thread {
	struct track track;
	const struct name *comm;
	bool has_lane[LANE_COUNT];
	VECTOR(struct open_slice) open; /* the stack of its last sample, root first */
	uint64_t end; /* of that sample */
};

struct drawing {
	struct session *session;
	struct json json;
	struct call_reader calls;
	enum lane first_lane;
	const struct recorded_event *charted; /* whose samples stand for a time; or NULL */
	VECTOR(struct drawn_thread) threads;
	struct id_map index_by_ids;
	uint64_t loose_slices;
	struct output text;
};

static void drawing__deinit(struct drawing *drawing)
{
	vector__for_each (thread, &drawing->threads)
		vector__deinit(&thread->open);
	vector__deinit(&drawing->threads);
	id_map__deinit(&drawing->index_by_ids);
	call_reader__deinit(&drawing->calls);
	output__deinit(&drawing->text);
}

/* Each CPU has an idle task of its own. */
static struct drawn_thread *thread_of(struct drawing *drawing, const struct resolved_sample *sample)
{
	const struct track track = { sample->pid,
				     sample->tid || sample->cpu == NO_CPU
					     ? sample->tid
					     : (int32_t)sample->cpu + (1 << (LANE_SHIFT - 1)) };
	const uint64_t ids = (uint64_t)(uint32_t)track.pid << 31 ^ (uint32_t)track.tid;

	if (id_map__get(&drawing->index_by_ids, ids) == ID_NONE) {
		id_map__set(&drawing->index_by_ids, ids, drawing->threads.count);
		vector__append(&drawing->threads)->track = track;
	}

	struct drawn_thread *thread =
		&drawing->threads.items[id_map__get(&drawing->index_by_ids, ids)];

	thread->comm = sample->comm;
	return thread;
}

static struct track track_of(const struct drawing *drawing, struct drawn_thread *thread,
			     enum lane lane)
{
	thread->has_lane[lane] = true;
	return (struct track){ thread->track.pid,
			       thread->track.tid ^
				       (int32_t)((lane - drawing->first_lane) << LANE_SHIFT) };
}

static void put_stack(struct drawing *drawing, const struct resolved_sample *sample)
{
	struct resolver *resolver = &drawing->session->resolver;
	const struct stack stack = resolver__stack(resolver, sample);

	drawing->text.length = 0;
	for (uint32_t i = 0; i < stack.depth; i++) {
		output__text(&drawing->text, i ? " <- " : "");
		output__text(&drawing->text,
			     frames__function_name(&resolver->frames, stack.frames[i])->raw);
	}
	if (stack.depth)
		json__text(&drawing->json, "stack", output__string(&drawing->text));
}

static void draw_call(struct drawing *drawing, const struct resolved_sample *sample,
		      const struct call *call)
{
	const struct track track = track_of(drawing, thread_of(drawing, sample), LANE_CALLS);
	const struct traced_call *traced = &call->traced;

	if (traced->flags & (CALL_HAS_NO_START | CALL_HAS_NO_END))
		track__begin_instant(track, &drawing->json, call->type->name->raw, sample->time);
	else
		track__begin_slice(track, &drawing->json, call->type->name->raw, traced->start,
				   traced->start + traced->duration);
	call__write_json(&drawing->json, call, &drawing->text);
	put_stack(drawing, sample);
	track__end_event(&drawing->json);
}

static void draw_wait(struct drawing *drawing, const struct resolved_sample *sample)
{
	static const enum attribute_id facts[] = { ATTRIBUTE_AWAITED, ATTRIBUTE_WAKER };
	const struct track track = track_of(drawing, thread_of(drawing, sample), LANE_WAITS);
	const uint64_t start = sample->time - MIN(sample->period, sample->time);
	const char *state = wait_state_names[sample->verdict.state];
	struct json *json = &drawing->json;

	/* Waits that were summed lie anywhere before their end, among those that were not. */
	if (sample->fields->wait->fixed.kind == WAIT_SUMMED)
		track__begin_loose_slice(track, json, state, start, sample->time,
					 ++drawing->loose_slices);
	else
		track__begin_slice(track, json, state, start, sample->time);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		const struct name *name =
			attribute__name_in(facts[i], &drawing->session->resolver, sample);

		if (strcmp(name->raw, "-") != 0)
			json__text(json, attribute__get(facts[i])->name, name->raw);
	}
	json__unsigned(json, "waits", MAX(sample->fields->wait->fixed.count, 1U));
	put_stack(drawing, sample);
	track__end_event(json);
}

/* Of slices that start and end together, a reader takes the first for the outer. */
static void close_slices(struct drawing *drawing, struct drawn_thread *thread, size_t kept)
{
	for (size_t i = kept; i < thread->open.count; i++) {
		track__begin_slice(track_of(drawing, thread, LANE_STACKS), &drawing->json,
				   thread->open.items[i].name->raw, thread->open.items[i].start,
				   thread->end);
		track__end_event(&drawing->json);
	}
	thread->open.count = MIN(thread->open.count, kept);
}

/* A function's slice goes on for as long as samples follow each other and pass through it. */
static void draw_sample(struct drawing *drawing, const struct resolved_sample *sample)
{
	struct resolver *resolver = &drawing->session->resolver;
	struct drawn_thread *thread = thread_of(drawing, sample);
	const uint64_t length = weights__are_times(&drawing->session->weights, sample->event)
					? sample->period
					: NSEC_PER_SEC / sample->event->attr.sample_freq;
	const uint64_t end = MAX(sample->time, thread->end);
	const bool follows = (end - thread->end) / 2 < length && thread->open.count;
	const uint64_t start = follows ? thread->end : end - MIN(length, end);
	struct stack stack = resolver__stack(resolver, sample);

	if (!stack.depth)
		stack = (struct stack){ &sample->frame, .depth = 1 };
	if (!follows)
		close_slices(drawing, thread, 0);
	for (uint32_t level = 0; level < stack.depth; level++) {
		const struct name *name = frames__function_name(
			&resolver->frames, stack.frames[stack.depth - 1 - level]);

		if (level < thread->open.count && thread->open.items[level].name == name)
			continue;
		close_slices(drawing, thread, level);
		vector__push(&thread->open, (struct open_slice){ name, start });
	}
	close_slices(drawing, thread, stack.depth);
	thread->end = end;
}

static void draw_event(struct drawing *drawing, const struct resolved_sample *sample)
{
	track__begin_instant(track_of(drawing, thread_of(drawing, sample), drawing->first_lane),
			     &drawing->json,
			     resolver__event_name(&drawing->session->resolver, sample->event)->raw,
			     sample->time);
	json__unsigned(&drawing->json, "period", sample->period);
	put_stack(drawing, sample);
	track__end_event(&drawing->json);
}

static void draw_item(struct drawing *drawing, struct filter *filter,
		      const struct session_item *item)
{
	const struct call *call = call_reader__take(&drawing->calls, item);
	const struct resolved_sample *sample = item->sample;

	if (item->kind != SESSION_SAMPLE || !filter__accepts(filter, sample))
		return;
	if (call)
		draw_call(drawing, sample, call);
	else if (sample->event == drawing->session->weights.off_cpu_event)
		draw_wait(drawing, sample);
	else if (sample->event == drawing->charted)
		draw_sample(drawing, sample);
	else if (!call_reader__reads(&drawing->calls, sample->event))
		draw_event(drawing, sample);
}

static void finish_thread(struct drawing *drawing, struct drawn_thread *thread)
{
	static const char *const suffixes[] = { "", " waits", " stacks" };

	close_slices(drawing, thread, 0);
	for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
		AUTO_FREE char *name = xasprintf("%s%s", thread->comm->raw,
						 lane == drawing->first_lane ? "" : suffixes[lane]);

		if (!thread->has_lane[lane])
			continue;
		track__name(track_of(drawing, thread, lane), &drawing->json, "thread_name", name);
		track__order(track_of(drawing, thread, lane), &drawing->json, "thread_sort_index",
			     (int64_t)thread->track.tid * LANE_COUNT + lane);
	}
	if (thread->track.pid == thread->track.tid)
		track__name(thread->track, &drawing->json, "process_name", thread->comm->raw);
}

struct error *trace_threads__write(struct session *session, struct filter *filter,
				   struct output *out)
{
	CLEANUP(drawing__deinit)
	struct drawing drawing = { session, { out }, .text = OUTPUT_MEMORY };
	const struct weights *weights = &session->weights;
	struct session_item item = {};

	if (!(recording__sample_type(session->recording) & PERF_SAMPLE_TIME))
		return error__hint(error__new("the samples of %s have no times", session->name),
				   "record without --no-timestamp");
	if (weights->view == CPU_VIEW_BOTH || weights->latency)
		return error__usage("a timeline shows time as it passed, so not with --latency or "
				    "'--cpu-time both'");
	call_reader__init(&drawing.calls, session);
	drawing.first_lane = call_reader__has_calls(&drawing.calls) ? LANE_CALLS
			     : weights->off_cpu_event		    ? LANE_WAITS
								    : LANE_STACKS;
	if (weights->on_cpu_event && weights__tell_cpu_time(weights, weights->on_cpu_event))
		drawing.charted = weights->on_cpu_event;
	if (weights->off_cpu_event)
		attribute__prepare(attribute__get(ATTRIBUTE_STATE), session);
	trace_writer__begin(&drawing.json);
	while (item.kind != SESSION_END && !out->write_error) {
		TRY(session__next(session, &item));
		draw_item(&drawing, filter, &item);
	}
	vector__for_each (thread, &drawing.threads)
		finish_thread(&drawing, thread);
	trace_writer__end(&drawing.json);
	return NULL;
}
