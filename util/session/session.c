#include "util/session/session.h"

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

static struct error *describe(struct session *session, const struct recording *recording)
{
	session->recording = recording;
	TRY(dso_table__new(&session->options.symbols, recording, &session->names, session->log,
			   &session->dsos));
	machine__init(&session->machine, &session->names, session->dsos);
	if (recording->traits & TRAIT_PID_NAMESPACE)
		machine__confine(&session->machine);
	session->machine.keep_exited = session->options.keep_exited_threads;
	session->sources = source_table__new(session->dsos);
	session->tracepoints = tracepoints__new(session);
	resolver__init(&session->resolver, session);
	resolver__begin(&session->resolver, &session->chunk);
	return NULL;
}

struct error *session__open(const struct session_options *options, const struct log *log,
			    struct session **opened)
{
	OWNED(session) session = session__new(options, log);
	struct completer *completer = session->sequencer.completer;

	TRY(reader__open(&options->reader, log, &session->reader));

	const struct recording *recording = reader__recording(session->reader);

	completer__init(completer, recording);
	session->weights = (struct weights){ options->cpu_view, options->latency,
					     options->merges_cores, completer->off_cpu_event };
	TRY(weights__init(&session->weights, recording, reader__name(session->reader),
			  &session->names));
	TRY(describe(session, recording));
	*opened = STEAL(session);
	return NULL;
}

struct error *session__over(const struct recording *recording, const struct log *log,
			    struct session **made)
{
	OWNED(session) session = session__new(&(struct session_options){}, log);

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
	vector__deinit(&session->caveats);
	names__deinit(&session->names);
	reader__delete(session->reader);
	free(session);
}

uint32_t session__jobs(const struct session *session)
{
	const uint64_t size = reader__file_size(session->reader);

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
		reader__start_thread(session->reader);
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
