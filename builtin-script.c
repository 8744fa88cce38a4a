/* perf script: each sample of a recording, as a line of text or JSON. Also perf sched script. */
#include "builtin.h"
#include "ui/cli/read_options.h"
#include "ui/cli/rehearsal.h"
#include "ui/export/destination.h"
#include "ui/stdio/inspect/dump.h"
#include "ui/stdio/inspect/header.h"
#include "ui/stdio/script/script_lines.h"

struct script_options {
	struct read_options read;
	struct script_lines lines;
	struct option_handler fields_handler;
	struct streaming_job job;
	bool header, header_only, full_header, dump, dumps_each_event;
};

static void script_options__deinit(struct script_options *options)
{
	read_options__deinit(&options->read);
}

static struct error *handle_fields(struct option_handler *handler, const char *value,
				   bool negated __attribute__((unused)))
{
	return script_fields__parse(
		&CONTAINER_OF(handler, struct script_options, fields_handler)->lines.fields, value);
}

static void add_options(struct script_options *options, struct command *command)
{
	const struct option_spec table[] = {
		OPT_HANDLER('F', "fields", &options->fields_handler, "list",
			    "what to print, such as comm,pid,cgroup or +addr,-period"),
		OPT_FLAG(0, "json", &options->lines.json, "print one JSON object for each sample"),
		OPT_FLAG('G', "hide-call-graph", &options->lines.style.hide_stacks,
			 "print no stacks"),
		OPT_LIST(0, "stop-bt", &options->read.session.rules.last_frames, "functions",
			 "end each stack at one of these"),
		OPT_FLAG(0, "per-event-dump", &options->dumps_each_event,
			 "write each event's lines to RECORDING.EVENT.dump"),
		OPT_FLAG(0, "ns", &options->lines.style.nanoseconds,
			 "print times with nine decimals"),
		OPT_FLAG(0, "reltime", &options->lines.relative_time,
			 "print times from the first sample"),
		OPT_FLAG(0, "deltatime", &options->lines.delta_time,
			 "print times from the previous sample"),
		OPT_FLAG(0, "header", &options->header, "first say where and how it was recorded"),
		OPT_FLAG(0, "header-only", &options->header_only, "print that header alone"),
		OPT_FLAG('I', "show-info", &options->full_header, "add the topology to the header"),
		OPT_FLAG('D', "dump-raw-trace", &options->dump, "dump every record"),
		OPT_FLAG(0, "show-task-events", &options->lines.show_tasks,
			 "also print fork, comm and exit"),
		OPT_FLAG(0, "show-mmap-events", &options->lines.show_mappings,
			 "also print new mappings"),
		OPT_FLAG(0, "show-switch-events", &options->lines.show_switches,
			 "also print context switches"),
		OPT_FLAG(0, "show-lost-events", &options->lines.show_losses,
			 "also print where records were lost"),
		OPT_FLAG(0, "show-cgroup-events", &options->lines.show_cgroups,
			 "also print new cgroups"),
		OPT_FLAG(0, "show-namespace-events", &options->lines.show_namespaces,
			 "also print namespaces"),
		OPT_END,
	};

	options->fields_handler.handle = handle_fields;
	options__add(&command->options, table);
	read_options__add_input(&options->read, command);
	read_options__add_filters(&options->read, command);
	read_options__add_symbols(&options->read, command);
	read_options__add_weights(&options->read, command);
	read_options__add_switches(&options->read, command);
}

static struct error *check_options(const struct script_options *options)
{
	const struct script_lines *lines = &options->lines;

	if (lines->json && (options->header || options->header_only || options->dump ||
			    script_lines__show_records(lines)))
		return error__usage(
			"--json prints samples alone: no header, dump or other records");
	if (lines->relative_time && lines->delta_time)
		return error__usage("--reltime and --deltatime exclude each other");
	return NULL;
}

static struct error *conclude(struct session *session, const struct filter *filter)
{
	if (!session->totals.samples && !session->caveats.count)
		log__warn(session->log, "%s has no samples", session->name);
	filter__warn_unmatched(filter);
	return session__conclude(session);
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
		script_fields__may_print(&options->lines.fields, FIELD_IP) || options->dump;
	OWNED(session) session = NULL;
	OWNED(filter) filter = NULL;

	options->read.session.no_frames =
		(is_rehearsal || !prints_frames) && !filters->dsos.count && !filters->symbols.count;
	options->read.session.stacks.merges_unmapped =
		!script_fields__may_print(&options->lines.fields, FIELD_OF(ATTRIBUTE_INLINE));
	options->read.session.reader.says_wait_first = !options->dump;
	TRY(read_options__open(&options->read, command, &session));
	TRY(script_fields__check(&options->lines.fields, session, &command->log));
	if (script_fields__may_print(&options->lines.fields, FIELD_TOD))
		TRY(session__require_wall_clock(session));
	TRY(filter__new(filters, session, &filter));
	if (!options->dump)
		session__skip_other_times(session);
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

	struct error *error = script_lines__print(&options->lines, session, filter, &command->out);

	return command->out.write_error ? error : error__first(error, conclude(session, filter));
}

/* A pass for each event that has samples. */
static struct error *dump_each_event(struct script_options *options, struct command *command)
{
	const char *path = read_options__path(&options->read);

	if (strcmp(path, "-") == 0 || options->header || options->header_only || options->dump ||
	    read_options__name_series(&options->read))
		return error__usage("--per-event-dump needs one file, and prints only its samples");
	for (size_t index = 0, count = 1; index < count; index++) {
		CLEANUP(replacement__deinit) struct replacement file = {};
		OWNED(session) session = NULL;
		OWNED(filter) filter = NULL;

		TRY(read_options__open(&options->read, command, &session));
		TRY(script_fields__check(&options->lines.fields, session, &command->log));
		TRY(filter__new(&options->read.filter, session, &filter));
		count = session->recording->events.count;
		if (index == count ||
		    recorded_event__is_dummy(session->recording->events.items[index]))
			continue;
		options->lines.only_event = session->recording->events.items[index];

		AUTO_FREE char *suffix = xasprintf("%s.dump", options->lines.only_event->name);

		for (char *slash = suffix; (slash = strchr(slash, '/'));)
			*slash = '_';

		AUTO_FREE char *name = destination__beside(path, suffix);

		TRY(replacement__init(&file, name, 0666));
		TRY(script_lines__print(&options->lines, session, filter, &file.out));
		TRY(destination__commit(&file, "the samples of one event", &command->log));
		TRY(index + 1 < count ? NULL : conclude(session, filter));
	}
	return NULL;
}

struct error *cmd_script(struct command *command, int argc, char **argv)
{
	CLEANUP(script_options__deinit)
	struct script_options options = { .read.takes_several = true, .job.pass = run_pass };

	add_options(&options, command);
	if (argc > 1 && text__has_word("record report", argv[1]))
		return error__hint(error__usage("'perf script %s' is not supported", argv[1]),
				   "pipe 'perf script --json' into your script");
	TRY(command__parse_all(command, "[<options>]", argc, argv));
	TRY(check_options(&options));
	/* Programs that run it take anything on standard error for a failure. */
	command->log.gives_no_advice = !isatty(STDERR_FILENO) && !command->log.verbosity;
	if (options.dumps_each_event)
		return dump_each_event(&options, command);
	options.read.takes_several =
		!options.header && !options.header_only && !options.full_header && !options.dump;
	return streaming_job__run(&options.job, command, read_options__path(&options.read));
}
