#include "ui/stdio/script/script_options.h"

#include "ui/export/script_json.h"
#include "ui/stdio/inspect/dump.h"
#include "ui/stdio/inspect/header.h"

struct script {
	const struct script_options *options;
	struct session *session;
	struct filter *filter;
	bool filters; /* whether it can turn any sample away */
	struct composer composer;
	struct script_text text;
	struct script_json json;
	struct u64_vector fields_by_event;
	uint64_t time_origin;
};

void script_options__deinit(struct script_options *options)
{
	read_options__deinit(&options->read);
}

static struct error *handle_fields(struct option_handler *handler, const char *value,
				   bool negated __attribute__((unused)))
{
	return script_fields__parse(
		&CONTAINER_OF(handler, struct script_options, fields_handler)->fields, value);
}

void script_options__add(struct script_options *options, struct command *command)
{
	static const char use_json[] = "pipe 'perf script --json' into your script";
	static const char no_decoder[] = "hardware traces are not decoded";
	const struct option_spec table[] = {
		OPT_HANDLER('F', "fields", &options->fields_handler, "list",
			    "what to print, such as comm,pid,cgroup or +addr,-period"),
		OPT_FLAG(0, "json", &options->json, "print one JSON object for each sample"),
		OPT_FLAG('G', "hide-call-graph", &options->style.hide_stacks, "print no stacks"),
		OPT_FLAG(0, "ns", &options->style.nanoseconds, "print times with nine decimals"),
		OPT_FLAG(0, "reltime", &options->relative_time,
			 "print times from the first sample"),
		OPT_FLAG(0, "deltatime", &options->delta_time,
			 "print times from the previous sample"),
		OPT_FLAG(0, "header", &options->header, "first say where and how it was recorded"),
		OPT_FLAG(0, "header-only", &options->header_only, "print that header alone"),
		OPT_FLAG('I', "show-info", &options->full_header, "add the topology to the header"),
		OPT_FLAG('D', "dump-raw-trace", &options->dump, "dump every record"),
		OPT_FLAG(0, "show-task-events", &options->show_tasks,
			 "also print fork, comm and exit"),
		OPT_FLAG(0, "show-mmap-events", &options->show_mappings, "also print new mappings"),
		OPT_FLAG(0, "show-switch-events", &options->show_switches,
			 "also print context switches"),
		OPT_FLAG(0, "show-lost-events", &options->show_losses,
			 "also print where records were lost"),
		OPT_FLAG(0, "show-cgroup-events", &options->show_cgroups, "also print new cgroups"),
		OPT_FLAG(0, "show-namespace-events", &options->show_namespaces,
			 "also print namespaces"),
		OPT_REFUSED(0, "show-round-events", "-D shows the ends of rounds"),
		OPT_REFUSED('s', "script", use_json),
		OPT_REFUSED('g', "gen-script", use_json),
		OPT_REFUSED('l', "list", use_json),
		OPT_REFUSED(0, "dlfilter", use_json),
		OPT_REFUSED('d', "debug-mode", "losses and damage are always reported"),
		OPT_REFUSED(0, "itrace", no_decoder),
		OPT_REFUSED(0, "insn-trace", no_decoder),
		OPT_REFUSED(0, "call-trace", no_decoder),
		OPT_END,
	};

	options->fields_handler.handle = handle_fields;
	options__add(&command->options, table);
	read_options__add_input(&options->read, command);
	read_options__add_filters(&options->read, command);
	read_options__add_symbols(&options->read, command);
	read_options__add_weights(&options->read, command);
}

static bool shows_record(const struct script_options *options, uint32_t type)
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

static struct error *check_options(const struct script_options *options)
{
	bool prints_text = options->header || options->header_only || options->dump;

	for (uint32_t type = 0; type <= RECORD_LAST_KNOWN_TYPE; type++)
		prints_text |= shows_record(options, type);
	if (options->json && prints_text)
		return error__usage(
			"--json prints samples alone: no header, dump or other records");
	if (options->relative_time && options->delta_time)
		return error__usage("--reltime and --deltatime exclude each other");
	return NULL;
}

__attribute__((noinline)) static void learn_fields(struct script *script)
{
	const struct recording *recording = script->session->recording;
	struct u64_vector *known = &script->fields_by_event;

	while (known->count < recording->events.count)
		vector__push(known,
			     script_fields__for_event(&script->options->fields,
						      recording->events.items[known->count]));
}

static uint64_t fields_of(struct script *script, const struct recorded_event *event)
{
	if (UNLIKELY(event->index >= script->fields_by_event.count))
		learn_fields(script);
	return script->fields_by_event.items[event->index];
}

static uint64_t shown_time(struct script *script, uint64_t time)
{
	if (LIKELY(!script->options->relative_time && !script->options->delta_time))
		return time;

	const uint64_t origin = script->time_origin ? script->time_origin : time;

	script->time_origin = script->options->delta_time ? time : origin;
	return time > origin ? time - origin : 0;
}

static void print_sample(struct script *script, const struct resolved_sample *sample)
{
	const uint64_t fields = fields_of(script, sample->event);

	if (!fields || (script->filters && !filter__accepts(script->filter, sample)))
		return;

	const uint64_t time = shown_time(script, sample->time);

	if (script->options->json)
		script_json__print_sample(&script->json, sample, fields, time);
	else
		script_text__print_sample(&script->text, sample, fields, time);
}

static void print_record(struct script *script, const struct record *record)
{
	struct sample who = {};

	if (!shows_record(script->options, record->type))
		return;
	if (record->time && record__sample_id(record, &who) &&
	    !filter__in_range(script->filter, who.time, who.cpu))
		return;
	script_text__print_record(&script->text, record,
				  record->event ? fields_of(script, record->event) : 0,
				  shown_time(script, record->time));
}

static struct error *print_all(struct script *script)
{
	struct session_item item;

	while (!script->composer.failed) {
		TRY(session__next(script->session, &item));
		if (item.kind == SESSION_SAMPLE)
			print_sample(script, item.sample);
		else if (item.kind == SESSION_RECORD)
			print_record(script, item.record);
		else if (item.kind == SESSION_WAIT)
			TRY(composer__flush(&script->composer));
		else
			break;
		composer__pace(&script->composer);
	}
	return NULL;
}

static struct error *conclude(struct session *session, const struct filter *filter)
{
	if (!session->totals.samples && !session->caveats.count)
		log__warn(session->log, "%s has no samples", reader__name(session->reader));
	filter__warn_unmatched(filter);
	return session__conclude(session);
}

static struct error *print_samples(const struct script_options *options, struct session *session,
				   struct filter *filter, struct output *out)
{
	struct script script = { options, session, filter,
				 filter__has_ranges(filter) || filter__has_conditions(filter) };

	composer__init(&script.composer, out);
	script_text__init(&script.text, session, options->style, &script.composer);
	script_json__init(&script.json, session, options->style, script.text.out);

	struct error *error = print_all(&script);

	error = error__first(composer__flush(&script.composer), error);
	composer__deinit(&script.composer);
	script_text__deinit(&script.text);
	script_json__deinit(&script.json);
	vector__deinit(&script.fields_by_event);
	return out->write_error ? error : error__first(error, conclude(session, filter));
}

static struct error *rehearse(struct session *session, struct filter *filter)
{
	struct session_item item = {};

	while (item.kind != SESSION_END) {
		TRY(session__next(session, &item));
		if (item.kind == SESSION_SAMPLE)
			filter__accepts(filter, item.sample);
	}
	return conclude(session, filter);
}

static struct error *run_pass(struct streaming_job *job, struct command *command, bool is_rehearsal)
{
	struct script_options *options = CONTAINER_OF(job, struct script_options, job);
	const struct filter_options *filters = &options->read.filter;
	const bool prints_frames =
		script_fields__may_print(&options->fields, FIELD_IP) || options->dump;
	OWNED(session) session = NULL;
	OWNED(filter) filter = NULL;

	options->read.session.no_frames =
		(is_rehearsal || !prints_frames) && !filters->dsos.count && !filters->symbols.count;
	options->read.session.stacks.merges_unmapped =
		!script_fields__may_print(&options->fields, FIELD_OF(ATTRIBUTE_INLINE));
	options->read.session.reader.says_wait_first = !options->dump;
	TRY(read_options__open(&options->read, command, &session));
	TRY(script_fields__check(&options->fields, session->recording, &command->log));
	TRY(filter__new(filters, session, &filter));
	if (is_rehearsal)
		return options->header_only || options->dump ? NULL : rehearse(session, filter);
	command__start_pager(command);
	if (options->header || options->header_only || options->full_header)
		header__print(session->recording, options->full_header, &command->log,
			      &command->out);
	if (options->header_only)
		return NULL;
	if (options->dump)
		return dump__print(session, &command->out);
	return print_samples(options, session, filter, &command->out);
}

struct error *script_options__run(struct script_options *options, struct command *command)
{
	TRY(check_options(options));
	options->job.pass = run_pass;
	return streaming_job__run(&options->job, command, read_options__path(&options->read));
}
