#include "builtin.h"
#include "ui/export/destination.h"
#include "ui/export/firefox.h"
#include "ui/export/folded.h"
#include "ui/export/pprof.h"
#include "ui/export/trace_event.h"
#include "ui/export/trace_threads.h"
#include "ui/export/upstream_json.h"

enum format { TO_FOLDED, TO_PPROF, TO_FIREFOX, TO_TRACE, TO_JSON, FORMAT_COUNT };

struct conversion {
	struct read_options input;
	struct profile profile;
	const char *paths[FORMAT_COUNT];
	enum format format;
	const char *event, *grouping;
	struct replacement file;
};

static void conversion__deinit(struct conversion *conversion)
{
	replacement__deinit(&conversion->file);
	profile__deinit(&conversion->profile);
	read_options__deinit(&conversion->input);
}

static struct error *open_output(struct conversion *conversion, enum destination_kind kind)
{
	const char *path = conversion->paths[conversion->format];

	TRY(destination__check_series(path, &conversion->input));
	return destination__open(&conversion->file, path, conversion->input.session.reader.path,
				 kind);
}

static struct error *choose_event(const struct conversion *conversion,
				  const struct recorded_event **event)
{
	TRY(profile__find_event(&conversion->profile, conversion->event, event));
	if (!conversion->event)
		profile__warn_of_other_events(&conversion->profile, *event);
	return NULL;
}

static struct error *convert_to_folded(struct conversion *conversion, const struct log *log)
{
	CLEANUP(flame__deinit) struct flame flame = { .by_name = true };
	CLEANUP(folded__deinit) struct folded folded = {};
	struct flame_view view = { .grouping = GROUP_BY_COMM };
	const struct recorded_event *event = NULL;

	if (conversion->grouping)
		TRY(flame_grouping__parse(conversion->grouping, &view.grouping));
	TRY(flame__count(&flame, &conversion->profile, view.grouping));
	flame__fill(&flame, &conversion->profile, NULL);
	TRY(choose_event(conversion, &event));
	view.event = event->index;
	folded__init(&folded, &flame, view);
	TRY(open_output(conversion, DESTINATION_TEXT));
	folded__print(&folded, &flame, &conversion->file.out);
	return destination__commit(&conversion->file, "folded stacks", log);
}

static struct error *convert_to_pprof(struct conversion *conversion, const struct log *log)
{
	struct session *session = conversion->profile.session;
	const struct recorded_event *event = NULL;
	enum flame_grouping grouping = GROUP_BY_NONE;
	uint32_t labels = PPROF_ATTRIBUTES | (session->series ? 1 << ATTRIBUTE_HOST : 0);

	if (conversion->grouping)
		TRY(flame_grouping__parse(conversion->grouping, &grouping));
	if (grouping != GROUP_BY_NONE) {
		TRY(attribute__require(flame_grouping__attribute(grouping), session));
		labels |= 1 << flame_grouping__attribute(grouping)->id;
	}
	TRY(profile__count(&conversion->profile, labels));
	TRY(choose_event(conversion, &event));
	TRY(open_output(conversion, DESTINATION_BINARY));
	pprof__write(&conversion->profile, event, labels, &conversion->file.out);
	return destination__commit(&conversion->file, "a pprof profile", log);
}

static struct error *convert_to_firefox(struct conversion *conversion, const struct log *log)
{
	CLEANUP(flame__deinit) struct flame flame = { .groupings = 1 << GROUP_BY_PROCESS };
	struct profile *profile = &conversion->profile;
	const struct recorded_event *event = NULL;

	profile->spare_moments = UINT32_MAX;
	TRY(flame__count(&flame, profile, GROUP_BY_THREAD));
	flame__fill(&flame, profile, NULL);
	TRY(profile__find_event(profile, conversion->event, &event));
	if (!conversion->event && !profile->session->weights.off_cpu_event)
		profile__warn_of_other_events(profile, event);
	TRY(open_output(conversion, DESTINATION_TEXT));
	firefox__write(&flame, event->index, profile->session, &conversion->file.out);
	return destination__commit(&conversion->file, "a profile for the Firefox Profiler", log);
}

static bool has_switches(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if (text__after((*event)->name, "sched:sched_switch"))
			return true;
	}
	return false;
}

static struct error *convert_to_trace(struct conversion *conversion, const struct log *log)
{
	struct session *session = conversion->profile.session;
	struct filter *filter = conversion->profile.filter;

	session->options.no_frames = has_switches(session->recording);
	if (session->options.no_frames && filter__looks_at_stacks(filter))
		return error__usage(
			"--focus and --ignore do not apply to a timeline of the scheduler");
	TRY(open_output(conversion, DESTINATION_TEXT));
	TRY((session->options.no_frames ? trace_event__write : trace_threads__write)(
		session, filter, &conversion->file.out));
	filter__warn_unmatched(filter);
	TRY(session__conclude(session));
	return destination__commit(&conversion->file, "a timeline", log);
}

static struct error *convert_to_json(struct conversion *conversion, const struct log *log)
{
	struct profile *profile = &conversion->profile;

	TRY(open_output(conversion, DESTINATION_TEXT));
	TRY(upstream_json__write(profile->session, profile->filter, &conversion->file.out));
	filter__warn_unmatched(profile->filter);
	TRY(session__conclude(profile->session));
	return destination__commit(&conversion->file, "JSON", log);
}

static const struct {
	const char *option;
	struct error *(*convert)(struct conversion *conversion, const struct log *log);
	bool is_profile; /* of one event, and of any number of recordings */
	bool has_groups, lacks_weights;
} formats[FORMAT_COUNT] = {
	[TO_FOLDED] = { "--to-folded", convert_to_folded, true, true },
	[TO_PPROF] = { "--to-pprof", convert_to_pprof, true, true },
	[TO_FIREFOX] = { "--to-firefox", convert_to_firefox, true, .lacks_weights = true },
	[TO_TRACE] = { "--to-trace", convert_to_trace },
	[TO_JSON] = { "--to-json", convert_to_json, .lacks_weights = true },
};

static struct error *choose_format(struct conversion *conversion)
{
	int given = 0;

	for (enum format format = 0; format < FORMAT_COUNT; format++) {
		given += !!conversion->paths[format];
		conversion->format = conversion->paths[format] ? format : conversion->format;
	}
	if (given != 1)
		return error__usage("give one of --to-folded, --to-pprof, --to-firefox, --to-trace "
				    "and --to-json");
	if (conversion->grouping && !formats[conversion->format].has_groups)
		return error__usage("--group-by does not apply to %s",
				    formats[conversion->format].option);
	if (conversion->event && !formats[conversion->format].is_profile)
		return error__usage("--event does not apply to %s",
				    formats[conversion->format].option);
	if (formats[conversion->format].lacks_weights &&
	    (conversion->input.session.cpu_view == CPU_VIEW_BOTH ||
	     conversion->input.session.latency))
		return error__usage("%s has no weights for --latency or '--cpu-time both'",
				    formats[conversion->format].option);
	return NULL;
}

static struct error *cmd_convert(struct command *command, int argc, char **argv)
{
	CLEANUP(conversion__deinit)
	struct conversion conversion = { .input.takes_several = true,
					 .profile.may_be_empty = true };
	const struct option_spec table[] = {
		OPT_TEXT(0, "to-folded", &conversion.paths[TO_FOLDED], "file",
			 "write one line for each stack; - is standard output"),
		OPT_TEXT(0, "to-pprof", &conversion.paths[TO_PPROF], "file",
			 "write a profile for pprof, Pyroscope or Parca"),
		OPT_TEXT(0, "to-firefox", &conversion.paths[TO_FIREFOX], "file",
			 "write a profile for the Firefox Profiler"),
		OPT_TEXT(0, "to-trace", &conversion.paths[TO_TRACE], "file",
			 "write a timeline for Perfetto"),
		OPT_TEXT(0, "to-json", &conversion.paths[TO_JSON], "file",
			 "write the header and all samples as one JSON object"),
		OPT_TEXT('e', "event", &conversion.event, "name",
			 "export this event instead of the first"),
		OPT_TEXT(0, "group-by", &conversion.grouping, "key",
			 "begin folded stacks with comm, process, thread, user, cgroup, container, "
			 "host, cmdline or none; or label pprof's samples with it too"),
		OPT_END,
	};

	options__add(&command->options, table);
	read_options__add_input(&conversion.input, command);
	read_options__add_symbols(&conversion.input, command);
	read_options__add_filters(&conversion.input, command);
	read_options__add_weights(&conversion.input, command);
	TRY(command__parse_all(command, "--to-<format> <file> [<options>]", argc, argv));
	TRY(choose_format(&conversion));
	if (conversion.format != TO_JSON)
		read_options__prefer_merge(&conversion.input, conversion.event);
	conversion.input.takes_several = formats[conversion.format].is_profile;
	TRY(profile__open(&conversion.profile, &conversion.input, command));
	return formats[conversion.format].convert(&conversion, &command->log);
}

static struct error *cmd_repair(struct command *command, int argc, char **argv)
{
	CLEANUP(read_options__deinit)
	struct read_options input = {
		.session = { .no_frames = true, .reader.file_order = true },
	};
	OWNED(session) session = NULL;
	const char *path = NULL;
	const struct option_spec table[] = {
		OPT_TEXT('o', "output", &path, "file",
			 "write the copy here instead of INPUT.repaired; - is standard output"),
		OPT_END,
	};

	options__add(&command->options, table);
	read_options__add_input(&input, command);
	TRY(command__parse_all(command, "[<options>]", argc, argv));
	TRY(read_options__open(&input, command, &session));

	const char *source = input.session.reader.path;
	AUTO_FREE char *usual_path = destination__beside(source, "repaired");

	return destination__copy_recording(session->reader, NULL, source, path ? path : usual_path,
					   &command->log);
}

static const struct subcommand subcommands[] = {
	{ "convert", cmd_convert, "Export a recording as folded stacks, or for another viewer" },
	{ "repair", cmd_repair, "Copy an unfinished or damaged recording into a whole one" },
	{},
};

struct error *cmd_data(struct command *command, int argc, char **argv)
{
	const struct subcommand *chosen = NULL;

	command->subcommands = subcommands;
	command->options.stop_at_word = true;
	TRY(command__parse(command, "<subcommand> [<options>]", &argc, &argv));
	if (!argc)
		return error__usage("'perf data' needs a subcommand: convert or repair");
	TRY(subcommand__find(subcommands, "perf data", argv[0], &chosen));
	command->name = chosen->run == cmd_convert ? "data convert" : "data repair";
	return chosen->run(command, argc, argv);
}
