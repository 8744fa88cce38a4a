#include "ui/stdio/script/script_lines.h"

#include "ui/export/script_json.h"
#include "util/session/workers.h"

/* A worker that has more text than this writes it before it goes on. */
enum { MOST_TEXT = 2 * 1024 * 1024 };

/* What each worker has. */
struct printer {
	const struct script_lines *options;
	struct resolver *resolver; /* NULL until it first works */
	struct filter *filter;
	struct output out;
	struct script_text text;
	struct script_json json;
	struct u64_vector fields_by_event;
	uint64_t time_origin;
};

struct script {
	struct worker_job job;
	struct workers *workers;
	struct output *out;
	VECTOR(struct printer) printers; /* by worker */
	VECTOR(struct output) texts; /* by slot */
};

static bool shows_record(const struct script_lines *options, uint32_t type)
{
	switch (type) {
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return options->show_tasks;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return options->show_mappings;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return options->show_switches;
	case PERF_RECORD_LOST:
		return options->show_losses;
	case PERF_RECORD_CGROUP:
		return options->show_cgroups;
	case PERF_RECORD_NAMESPACES:
		return options->show_namespaces;
	default:
		return false;
	}
}

bool script_lines__show_records(const struct script_lines *lines)
{
	for (uint32_t type = 0; type <= RECORD_LAST_KNOWN_TYPE; type++) {
		if (shows_record(lines, type))
			return true;
	}
	return false;
}

__attribute__((noinline)) static void learn_fields(struct printer *printer)
{
	const struct recording *recording = printer->resolver->session->recording;
	struct u64_vector *known = &printer->fields_by_event;

	while (known->count < recording->events.count) {
		const struct recorded_event *event = recording->events.items[known->count];

		vector__push(known,
			     (printer->options->only_event ?: event) == event
				     ? script_fields__for_event(&printer->options->fields, event)
				     : 0);
	}
}

static uint64_t fields_of(struct printer *printer, const struct recorded_event *event)
{
	if (UNLIKELY(event->index >= printer->fields_by_event.count))
		learn_fields(printer);
	return printer->fields_by_event.items[event->index];
}

static uint64_t shown_time(struct printer *printer, uint64_t time)
{
	if (LIKELY(!printer->options->relative_time && !printer->options->delta_time))
		return time;

	const uint64_t origin = printer->time_origin ? printer->time_origin : time;

	printer->time_origin = printer->options->delta_time ? time : origin;
	return time > origin ? time - origin : 0;
}

static void print_sample(struct printer *printer, const struct resolved_sample *sample)
{
	const uint64_t fields = fields_of(printer, sample->event);

	if (!fields || !filter__matches(printer->filter, sample))
		return;

	const uint64_t time = shown_time(printer, sample->time);

	if (printer->options->json)
		script_json__print_sample(&printer->json, sample, fields, time);
	else
		script_text__print_sample(&printer->text, sample, fields, time);
}

static void print_record(struct printer *printer, const struct record *record)
{
	struct sample who = {};

	if (!shows_record(printer->options, record->type))
		return;
	if (record->time && record__sample_id(record, &who) &&
	    !filter__in_range(printer->filter, who.time, who.cpu))
		return;
	script_text__print_record(&printer->text, record,
				  record->event ? fields_of(printer, record->event->merged) : 0,
				  shown_time(printer, record->time));
}

/* A line of text can make the offset into a function of the address. */
static bool needs_exact_frames(const struct script_lines *lines)
{
	uint64_t exact = FIELD_DSOFF;

	for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
		if (attribute__get(id)->source == FROM_FRAME)
			exact |= FIELD_OF(id) & ~(FIELD_SYM | FIELD_SYMOFF | FIELD_DSO);
	}
	return lines->json || script_fields__may_print(&lines->fields, exact) ||
	       !script_fields__may_print(&lines->fields, FIELD_SYM);
}

static void printer__start(struct printer *printer, struct resolver *resolver)
{
	printer->resolver = resolver;
	resolver->frames.grain =
		needs_exact_frames(printer->options) ? GRAIN_ADDRESS : GRAIN_FUNCTION;
	filter__set_resolver(printer->filter, resolver);
	script_text__init(&printer->text, resolver, printer->options->style, &printer->out);
	script_json__init(&printer->json, resolver, printer->options->style, &printer->out);
}

static void printer__deinit(struct printer *printer)
{
	script_text__deinit(&printer->text);
	script_json__deinit(&printer->json);
	vector__deinit(&printer->fields_by_event);
}

static void format_chunk(struct worker_job *job, struct resolver *resolver, struct work_unit *unit)
{
	const struct script *script = CONTAINER_OF(job, struct script, job);
	struct printer *printer = &script->printers.items[unit->worker];

	if (!printer->resolver)
		printer__start(printer, resolver);
	printer->out = script->texts.items[unit->slot];
	resolver->ranges = filter__has_ranges(printer->filter) ? printer->filter : NULL;
	for (const struct session_item *item; (item = resolver__next(resolver));) {
		if (item == resolver->items)
			frame_texts__prefetch(printer->options->json ? &printer->json.texts
								     : &printer->text.places.texts,
					      resolver);
		if (item->sample)
			print_sample(printer, item->sample);
		else
			print_record(printer, item->record);
		if (LIKELY(printer->out.length < MOST_TEXT))
			continue;
		if (!workers__await_turn(script->workers, unit))
			break;
		output__take(script->out, &printer->out);
	}
	resolver->ranges = NULL;
	script->texts.items[unit->slot] = printer->out;
}

static struct error *write_chunk(struct worker_job *job, const struct work_unit *unit)
{
	const struct script *script = CONTAINER_OF(job, struct script, job);

	output__take(script->out, &script->texts.items[unit->slot]);
	return unit->chunk.then != READER_RECORD || script->out->write_error
		       ? output__flush(script->out)
		       : NULL;
}

/* The column of a data source is as wide as the widest so far. */
static bool depends_on_earlier_lines(const struct script_lines *lines,
				     const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if (!lines->json &&
		    script_fields__for_event(&lines->fields, *event) & FIELD_DATA_SRC)
			return true;
	}
	return lines->relative_time || lines->delta_time;
}

struct error *script_lines__print(const struct script_lines *lines, struct session *session,
				  struct filter *filter, struct output *out)
{
	struct script script = { { format_chunk, write_chunk,
				   .in_lockstep =
					   script_lines__show_records(lines) ||
					   depends_on_earlier_lines(lines, session->recording) },
				 .out = out };
	OWNED(workers) workers = workers__new(session, &script.job);

	script.workers = workers;
	vector__extend(&script.printers, workers__count(workers));
	vector__for_each (printer, &script.printers) {
		printer->options = lines;
		printer->filter = filter__copy(filter);
	}
	for (uint32_t slot = 0; slot < workers__slots(workers); slot++)
		vector__push(&script.texts, OUTPUT_MEMORY);

	struct error *error = workers__run(workers);

	vector__for_each (printer, &script.printers) {
		filter__absorb(filter, printer->filter);
		printer__deinit(printer);
	}
	vector__for_each (text, &script.texts)
		output__deinit(text);
	vector__deinit(&script.printers);
	vector__deinit(&script.texts);
	return error;
}
