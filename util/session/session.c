#include "util/session/session.h"

#include "util/session/event_family.h"
#include "util/session/stretch.h"
#include "util/tracepoint/tracepoints.h"

enum { MAX_CAVEATS = 64 };

struct session_state {
	struct assembler assembler;
	struct stretch stretch;
	struct resolved_sample sample;
	VECTOR(const struct name *) event_names;
	struct event_families families;
	const struct recorded_event *on_cpu_event;
	bool reweighs; /* whether the options change events or periods, or drop samples */
	bool awaits_kernel; /* its symbols can be fetched once its mapping says which it is */
	bool ended;
	struct error *failure;
};

static bool counts_nanoseconds(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool has_switch_records(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if ((*event)->attr.context_switch)
			return true;
	}
	return recording->traits & TRAIT_LATENCY;
}

static const struct name *first_family(const struct session *session)
{
	vector__for_each (family, &session->state->families) {
		if (family->name)
			return family->name;
	}
	return NULL;
}

static const struct event_family *merged_family(const struct session *session,
						const struct recorded_event *event)
{
	const struct event_families *families = &session->state->families;

	return session->options.merges_cores && event->index < families->count &&
			       families->items[event->index].name
		       ? &families->items[event->index]
		       : NULL;
}

const struct recorded_event *session__shown_event(const struct session *session,
						  const struct recorded_event *event)
{
	const struct event_family *family = merged_family(session, event);

	return family ? family->head : event;
}

void session__offer_merge(const struct session *session)
{
	if (!session->options.merges_cores && first_family(session))
		log__hint(session->log,
			  "'%s' has a table for each kind of core; --hybrid-merge adds them up",
			  first_family(session)->raw);
}

static struct error *check_weights(struct session *session)
{
	const struct session_options *options = &session->options;
	struct session_state *state = session->state;
	const char *name = reader__name(session->reader);

	vector__for_each (event, &session->recording->events) {
		if (!state->on_cpu_event && *event != state->assembler.off_cpu_event &&
		    !recorded_event__is_dummy(*event))
			state->on_cpu_event = *event;
	}
	state->reweighs = options->latency || options->cpu_view != CPU_VIEW_AS_RECORDED ||
			  (options->merges_cores && first_family(session));
	if (options->latency && !has_switch_records(session->recording))
		return error__hint(error__new("%s does not say when threads were running", name),
				   "record with --latency");
	if (options->cpu_view >= CPU_VIEW_OFF && !state->assembler.off_cpu_event)
		return error__hint(error__new("%s holds no off-CPU time", name),
				   "record with --off-cpu");
	if (options->cpu_view != CPU_VIEW_BOTH)
		return NULL;

	const struct perf_event_attr *attr =
		state->on_cpu_event ? &state->on_cpu_event->attr : NULL;

	if (!attr || !(counts_nanoseconds(attr) || (attr->freq && attr->sample_freq)))
		return error__hint(
			error__new("the on-CPU samples of %s do not stand for a time", name),
			"record with -F rather than -c, or with -e cpu-clock");
	return NULL;
}

static bool may_sample_kernel(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if (!(*event)->attr.exclude_kernel && !recorded_event__is_dummy(*event))
			return true;
	}
	return false;
}

struct error *session__open(const struct session_options *options, const struct log *log,
			    struct session **opened)
{
	OWNED(session) session = xcalloc(1, sizeof(*session));

	session->options = *options;
	session->log = log;
	session->era = 1;
	session->state = xcalloc(1, sizeof(*session->state));
	TRY(reader__open(&options->reader, log, &session->reader));
	session->recording = reader__recording(session->reader);
	assembler__init(&session->state->assembler, session->recording);
	event_families__init(&session->state->families, session->recording, &session->names);
	TRY(check_weights(session));
	TRY(dso_table__new(&session->options.symbols, session->recording, &session->names, log,
			   &session->dsos));
	session->state->awaits_kernel =
		!options->no_frames && may_sample_kernel(session->recording);
	machine__init(&session->machine, &session->names, session->dsos);
	if (session->recording->traits & TRAIT_PID_NAMESPACE)
		machine__confine(&session->machine);
	session->machine.keep_exited = options->keep_exited_threads;
	frames__init(&session->frames, &session->names, session->dsos, session->recording);
	session->stacks = stack_resolver__new(&session->options.stacks, session->recording,
					      &session->machine, &session->frames);
	session->tracepoints = tracepoints__new(session);
	*opened = STEAL(session);
	return NULL;
}

void session__delete(struct session *session)
{
	if (!session)
		return;
	if (session->dsos) {
		tracepoints__delete(session->tracepoints);
		stack_resolver__delete(session->stacks);
		frames__deinit(&session->frames);
		machine__deinit(&session->machine);
		dso_table__delete(session->dsos);
	}
	assembler__deinit(&session->state->assembler);
	vector__deinit(&session->state->event_names);
	vector__deinit(&session->state->families);
	error__delete(session->state->failure);
	free(session->state);
	vector__deinit(&session->caveats);
	names__deinit(&session->names);
	reader__delete(session->reader);
	free(session);
}

/* Applies --hybrid-merge, --latency and --cpu-time. False drops the sample. */
static bool reweigh(struct session *session, struct resolved_sample *sample)
{
	const struct session_state *state = session->state;
	const enum cpu_view view = session->options.cpu_view;
	const struct perf_event_attr *attr = &sample->event->attr;

	sample->event = session__shown_event(session, sample->event);
	if (sample->event == state->assembler.off_cpu_event) {
		if (view == CPU_VIEW_BOTH)
			sample->event = state->on_cpu_event;
		return view != CPU_VIEW_ON;
	}
	if (view == CPU_VIEW_BOTH && sample->event == state->on_cpu_event &&
	    !counts_nanoseconds(attr) && attr->sample_freq)
		sample->period = NSEC_PER_SEC / attr->sample_freq;
	if (session->options.latency) {
		machine__set_running(&session->machine, sample->thread, true);

		const uint32_t running = MAX(session->machine.running_threads, 1U);

		sample->period = (sample->period + running / 2) / running;
	}
	return view != CPU_VIEW_OFF;
}

static inline bool hand_out(struct session *session, const struct record *record,
			    struct resolved_sample *sample, struct session_item *item)
{
	*item = (struct session_item){ SESSION_SAMPLE, record, sample };
	return LIKELY(!session->state->reweighs) || reweigh(session, sample);
}

static bool resolve(struct session *session, struct session_item *item)
{
	struct session_state *state = session->state;
	const struct sample *fields = &state->assembler.sample;
	const struct recorded_event *event = state->assembler.record.event;
	struct machine *machine = &session->machine;
	struct thread *thread = sample__is_outsiders(fields)
					? machine->outsider
					: machine__thread(machine, fields->pid, fields->tid);
	struct resolved_sample *sample = &state->sample;

	session->era++;
	/* A dead thread's last switch-out begins no sleep. */
	if (event == state->assembler.off_cpu_event && thread->exited)
		return false;
	if (thread__completes_exec(thread, fields->mode))
		address_space__deinit(&thread->process->before_exec);
	resolved_sample__init(sample, session, event, fields, thread);
	session->frames.time = fields->time;
	if (!session->options.no_frames)
		sample->frame =
			frames__add(&session->frames,
				    machine__mapping(machine, thread, fields->mode, fields->ip),
				    fields->mode, fields->ip);
	return hand_out(session, &state->assembler.record, sample, item);
}

static void count_malformed(struct session_totals *totals, const struct record *record)
{
	if (!totals->malformed_records++)
		totals->first_malformed_offset = record->offset;
}

/* Whether the record gives an item now. */
static bool take_sample(struct session *session, const struct record *record,
			struct session_item *item)
{
	struct session_totals *totals = &session->totals;

	totals->samples++;
	if (UNLIKELY(!record->event)) {
		totals->unknown_ids++;
		return false;
	}
	session_totals__add_sample(totals, record->time);

	const enum assembly assembly = assembler__add_sample(&session->state->assembler, record);

	if (UNLIKELY(assembly == ASSEMBLY_MALFORMED))
		count_malformed(totals, record);
	if (UNLIKELY(assembly == ASSEMBLY_EMPTY)) {
		*item = (struct session_item){ .kind = SESSION_RECORD, .record = record };
		return true;
	}
	return assembly == ASSEMBLY_WHOLE && resolve(session, item);
}

static bool take_caveat(struct session *session, const struct record *record)
{
	struct cursor payload;

	if (record__as_private(record, &payload) != PRIVATE_CAVEAT)
		return true;

	const struct name *warning = names__add(&session->names, cursor__string(&payload));
	const struct name *hint = names__add(&session->names, cursor__string(&payload));

	vector__for_each (known, &session->caveats) {
		if (known->warning == warning)
			return true;
	}
	if (!payload.overrun && session->caveats.count < MAX_CAVEATS)
		vector__push(&session->caveats, (struct caveat){ warning, hint });
	return !payload.overrun;
}

static bool count_record(struct session *session, const struct record *record)
{
	struct session_totals *totals = &session->totals;
	struct cursor body = record__body(record);
	struct lost_record lost;

	switch (record->type) {
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		if (!record__as_lost(record, &lost))
			return false;
		if (lost.was_filtered)
			return true;
		totals->lost_chunks += record->type == PERF_RECORD_LOST;
		*(record->type == PERF_RECORD_LOST ? &totals->lost_records
						   : &totals->lost_samples) += lost.count;
		return true;
	case PERF_RECORD_THROTTLE:
		totals->throttles++;
		return true;
	case RECORD_AUXTRACE:
		totals->aux_bytes += cursor__u64(&body);
		return true;
	case RECORD_EVENT_TYPE:
		return take_caveat(session, record);
	default:
		totals->unknown_records += !record_type__name(record->type) &&
					   (record->type < RECORD_FIRST_TOOL_TYPE ||
					    record->type > RECORD_LAST_KNOWN_TYPE);
		return true;
	}
}

static void take_record(struct session *session, const struct record *record)
{
	session->era++;
	if (!count_record(session, record) || !machine__apply(&session->machine, record) ||
	    !assembler__add_record(&session->state->assembler, record))
		count_malformed(&session->totals, record);
	if (UNLIKELY(session->state->awaits_kernel) && session->machine.kernel.root) {
		session->state->awaits_kernel = false;
		dso_table__prefetch_kernel(session->dsos);
	}
}

static void reach_end(struct session *session, struct error *failure)
{
	struct session_state *state = session->state;

	state->ended = true;
	state->failure = failure;
	assembler__finish(&state->assembler);
	session->totals.broken_sleeps = state->assembler.broken_sleeps;
	session->totals.unfinished_callchains = state->assembler.unfinished_callchains;
}

static inline bool next_in_stretch(struct session *session, struct session_item *item)
{
	struct stretch *stretch = &session->state->stretch;

	while (LIKELY(stretch->next < stretch->count)) {
		const uint32_t i = stretch->next++;

		if (hand_out(session, &stretch->records[i], &stretch->samples[i], item))
			return true;
	}
	return false;
}

__attribute__((noinline)) static struct error *read_on(struct session *session,
						       struct session_item *item)
{
	struct session_state *state = session->state;

	for (;;) {
		while (UNLIKELY(assembler__may_have_more(&state->assembler))) {
			if (assembler__next(&state->assembler) && resolve(session, item))
				return NULL;
		}
		if (UNLIKELY(state->ended)) {
			*item = (struct session_item){ .kind = SESSION_END };
			return STEAL(state->failure);
		}
		stretch__take(&state->stretch, session, &state->assembler);
		if (next_in_stretch(session, item))
			return NULL;

		enum reader_status status = READER_END;
		const struct record *record = NULL;
		struct error *error = reader__next(session->reader, &record, &status);

		if (UNLIKELY(status == READER_END)) {
			reach_end(session, error);
		} else if (UNLIKELY(status == READER_WAIT)) {
			*item = (struct session_item){ .kind = SESSION_WAIT };
			return NULL;
		} else if (record->type != PERF_RECORD_SAMPLE) {
			take_record(session, record);
			*item = (struct session_item){ .kind = SESSION_RECORD, .record = record };
			return NULL;
		} else if (take_sample(session, record, item)) {
			return NULL;
		}
	}
}

struct error *session__next(struct session *session, struct session_item *item)
{
	return next_in_stretch(session, item) ? NULL : read_on(session, item);
}

size_t session__take_samples(struct session *session, const struct resolved_sample **samples)
{
	struct stretch *stretch = &session->state->stretch;
	const size_t count = session->state->reweighs ? 0 : stretch->count - stretch->next;

	*samples = &stretch->samples[stretch->next];
	stretch->next += count;
	return count;
}

frame_id session__frame_at(struct session *session, const struct resolved_sample *sample,
			   uint64_t address)
{
	static const uint8_t modes[] = { PERF_RECORD_MISC_USER, PERF_RECORD_MISC_KERNEL };

	session->frames.time = sample->time;
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		const struct mapping *mapping =
			machine__mapping(&session->machine, sample->thread, modes[i], address);

		if (mapping)
			return frames__add(&session->frames, mapping, modes[i], address);
	}
	return frames__add(&session->frames, NULL, modes[address >> 63], address);
}

const struct recorded_event *session__off_cpu_event(const struct session *session)
{
	return session->state->assembler.off_cpu_event;
}

bool session__counts_time(const struct session *session, const struct recorded_event *event)
{
	return counts_nanoseconds(&event->attr) || event == session__off_cpu_event(session) ||
	       (session->options.cpu_view == CPU_VIEW_BOTH &&
		event == session->state->on_cpu_event);
}

const struct name *session__event_name(struct session *session, const struct recorded_event *event)
{
	struct session_state *state = session->state;

	vector__extend(&state->event_names, (size_t)event->index + 1);

	const struct name **name = &state->event_names.items[event->index];

	if (*name)
		return *name;

	const char *tracepoint = event->name_is_recorded
					 ? NULL
					 : tracepoints__event_name(session->tracepoints, event);

	if (session->options.cpu_view == CPU_VIEW_BOTH && event == state->on_cpu_event)
		*name = names__add(&session->names, "wall-time");
	else if (merged_family(session, event) && session__shown_event(session, event) == event)
		*name = merged_family(session, event)->name;
	else
		*name = names__add(&session->names, tracepoint ? tracepoint : event->name);
	return *name;
}
