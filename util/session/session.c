#include "util/session/session.h"

#include "util/base/clock.h"
#include "util/session/completer.h"
#include "util/system/limits.h"
#include "util/tracepoint/tracepoints.h"

enum { SMALLEST_FILE_FOR_THREADS = 1024 * 1024 };

static struct session *session__new(const struct session_options *options, const struct log *log)
{
	struct session *session = xcalloc(1, sizeof(*session));

	session->options = *options;
	session->log = log;
	session->sequencer = (struct sequencer){ session, xcalloc(1, sizeof(struct completer)),
						 .must_wait = true };
	return session;
}

/* 'first' is the recording of the first file. */
static struct error *describe(struct session *session, const struct recording *first)
{
	TRY(dso_table__new(&session->options.symbols, first, &session->names, session->log,
			   &session->dsos));
	session->unknown = names__add(&session->names, "unknown");
	machine__init(&session->machine, &session->names, session->dsos);
	if (first->traits & TRAIT_PID_NAMESPACE)
		machine__confine(&session->machine);
	if (frame_view__shows_one_kind(session->options.stacks.view))
		machine__add_placeholders(&session->machine);
	session->machine.follows_series = session->series;
	session->machine.keep_exited = session->options.keep_exited_threads;
	session->sources = source_table__new(session->dsos);
	session->tracepoints = tracepoints__new(session);
	resolver__init(&session->resolver, session);
	resolver__begin(&session->resolver, &session->chunk);
	session->machine.lets_go = session->options.symbols.is_swept;
	if (session->machine.lets_go)
		names__allow_sweeping(&session->names);
	return NULL;
}

static struct error *parse_times(struct session *session)
{
	session->time_base.now = clock__read(CLOCK_REALTIME);
	if (!session->options.time)
		return NULL;
	return error__wrap(
		time_ranges__parse(&session->times, session->options.time, &session->time_base),
		"option '--time'");
}

static struct error *open_series(struct session *session)
{
	const struct text_list *paths = session->options.series;

	TRY(series__new(paths, &session->options.reader, session->log, &session->time_base,
			&session->series));
	session->name = paths->count == 1 ? xasprintf("'%s'", paths->items[0])
					  : xasprintf("the set of %zu recordings",
						      session->series->files.count);
	TRY(parse_times(session));
	TRY(series__choose(session->series, &session->times));
	session->has_used_wall_clock = session->times.count && session->times.items[0].is_wall;
	session->recording = &session->series->merged;
	session->reader = series__open_next(session->series);
	return session->reader ? NULL : error__new("none of the recordings can be read");
}

/* One that does not say when it ends may still be going on. */
static struct error *open_one(struct session *session)
{
	TRY(reader__open(&session->options.reader, session->log, &session->reader));

	const struct recording *recording = reader__recording(session->reader);
	const struct wall_clock *clock = &recording->clock;
	struct time_base *base = &session->time_base;

	session->recording = recording;
	session->name = xstrdup(reader__name(session->reader));
	base->samples =
		(struct time_span){ recording->first_sample_time, recording->last_sample_time };
	if (clock->points.count && base->samples.last)
		vector__push(&base->recorded,
			     (struct time_span){ wall_clock__of(clock, base->samples.first),
						 wall_clock__of(clock, base->samples.last) });
	else if (clock->points.count)
		vector__push(&base->recorded,
			     (struct time_span){ clock->points.items[0].wall_time,
						 recording->modified_ns
							 ?: clock__read(CLOCK_REALTIME) });
	return parse_times(session);
}

static struct error *check_event(const struct session *session, const char *name)
{
	vector__for_each (event, &session->recording->events) {
		if (!name || strcmp((*event)->name, name) == 0)
			return NULL;
	}
	return name ? error__hint(
			      error__new("%s has no event '%s' to switch by", session->name, name),
			      "'perf evlist' lists its events")
		    : NULL;
}

struct error *session__open(const struct session_options *options, const struct log *log,
			    struct session **opened)
{
	OWNED(session) session = session__new(options, log);

	TRY(options->series ? open_series(session) : open_one(session));
	TRY(stack_rules__init(&session->rules, &session->options.rules));
	TRY(check_event(session, options->switch_on));
	TRY(check_event(session, options->switch_off));
	session->is_switched_off = options->switch_on;
	session__take_up_file(session);
	session->weights =
		(struct weights){ options->cpu_view, options->latency, options->merges_cores,
				  recording__off_cpu_event(session->recording) };
	TRY(weights__init(&session->weights, session->recording, session->name, &session->names));
	TRY(describe(session, reader__recording(session->reader)));
	*opened = STEAL(session);
	return NULL;
}

struct error *session__over(const struct recording *recording, const struct log *log,
			    struct session **made)
{
	OWNED(session) session =
		session__new(&(struct session_options){ .symbols.is_swept = true }, log);

	session->recording = recording;
	TRY(describe(session, recording));
	*made = STEAL(session);
	return NULL;
}

void session__delete(struct session *session)
{
	if (!session)
		return;
	chunk__deinit(&session->chunk);
	if (session->dsos) {
		resolver__deinit(&session->resolver);
		tracepoints__delete(session->tracepoints);
		source_table__delete(session->sources);
		machine__deinit(&session->machine);
		dso_table__delete(session->dsos);
	}
	completer__deinit(session->sequencer.completer);
	free(session->sequencer.completer);
	weights__deinit(&session->weights);
	stack_rules__deinit(&session->rules);
	vector__deinit(&session->thread_counts);
	vector__deinit(&session->caveats);
	names__deinit(&session->names);
	reader__delete(session->reader);
	succession__deinit(&session->succession);
	observed_time__deinit(&session->observed);
	series__delete(session->series);
	vector__deinit(&session->times);
	vector__deinit(&session->time_base.recorded);
	free(session->name);
	free(session);
}

uint32_t session__jobs(const struct session *session)
{
	const uint64_t size =
		session->series ? session->series->size : reader__file_size(session->reader);

	if (size && session->options.jobs)
		return session->options.jobs;
	return size < SMALLEST_FILE_FOR_THREADS ? 1
						: MIN(limits__usable_cpus(), (uint32_t)MAX_JOBS);
}

__attribute__((noinline)) static struct error *read_on(struct session *session,
						       struct session_item *item)
{
	struct chunk *chunk = &session->chunk;
	const struct session_item *next = NULL;

	if (!session->sequencer.in_lockstep && session__jobs(session) > 1)
		session__read_on_thread(session);
	session->sequencer.in_lockstep = true;
	while (!next) {
		damage__add(&session->damage, chunk->damage);
		chunk->damage = (struct damage){};
		if (chunk->then == READER_END) {
			*item = (struct session_item){ .kind = SESSION_END };
			return STEAL(chunk->failure);
		}
		if (chunk->then == READER_WAIT) {
			chunk->then = READER_RECORD;
			*item = (struct session_item){ .kind = SESSION_WAIT };
			return NULL;
		}
		sequencer__fill(&session->sequencer, chunk);
		resolver__begin(&session->resolver, chunk);
		next = resolver__next(&session->resolver);
	}
	*item = *next;
	return NULL;
}

struct error *session__next(struct session *session, struct session_item *item)
{
	const struct session_item *next = resolver__next(&session->resolver);

	if (UNLIKELY(!next))
		return read_on(session, item);
	*item = *next;
	return NULL;
}

const struct name *session__event_name(struct session *session, const struct recorded_event *event)
{
	const char *name = weights__event_name(&session->weights, event);

	if (!name && !event->name_is_recorded)
		name = tracepoints__event_name(session->tracepoints, event);
	return names__add(&session->names, name ?: event->name);
}
