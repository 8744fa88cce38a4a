#include "builtin.h"
#include "ui/export/destination.h"
#include "ui/export/folded.h"
#include "ui/export/pprof.h"
#include "ui/export/trace_event.h"
#include "ui/export/upstream_json.h"

struct conversion {
	struct read_options input;
	struct profile profile;
	const char *folded_path, *pprof_path, *trace_path, *json_path;
	const char *event, *grouping;
	struct replacement file;
};

static void conversion__deinit(struct conversion *conversion)
{
	replacement__deinit(&conversion->file);
	profile__deinit(&conversion->profile);
	read_options__deinit(&conversion->input);
}

static struct error *open_output(struct conversion *conversion, const char *path,
				 enum destination_kind kind)
{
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
	TRY(open_output(conversion, conversion->folded_path, DESTINATION_TEXT));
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
	TRY(open_output(conversion, conversion->pprof_path, DESTINATION_BINARY));
	pprof__write(&conversion->profile, event, labels, &conversion->file.out);
	return destination__commit(&conversion->file, "a pprof profile", log);
}

static struct error *convert_to_trace(struct conversion *conversion, const struct log *log)
{
	struct profile *profile = &conversion->profile;

	TRY(open_output(conversion, conversion->trace_path, DESTINATION_TEXT));
	TRY(trace_event__write(profile->session, profile->filter, &conversion->file.out));
	filter__warn_unmatched(profile->filter);
	TRY(session__conclude(profile->session));
	return destination__commit(&conversion->file, "a timeline", log);
}

static struct error *convert_to_json(struct conversion *conversion, const struct log *log)
{
	struct profile *profile = &conversion->profile;

	TRY(open_output(conversion, conversion->json_path, DESTINATION_TEXT));
	TRY(upstream_json__write(profile->session, profile->filter, &conversion->file.out));
	filter__warn_unmatched(profile->filter);
	TRY(session__conclude(profile->session));
	return destination__commit(&conversion->file, "JSON", log);
}

static struct error *check_conversion(const struct conversion *conversion)
{
	if (!!conversion->folded_path + !!conversion->pprof_path + !!conversion->trace_path +
		    !!conversion->json_path !=
	    1)
		return error__usage(
			"give one of --to-folded, --to-pprof, --to-trace and --to-json");
	if (conversion->json_path && (conversion->grouping || conversion->event))
		return error__usage("--group-by and --event do not apply to --to-json");
	if (conversion->grouping && conversion->trace_path)
		return error__usage("--group-by does not apply to --to-trace");
	if (conversion->event && conversion->trace_path)
		return error__usage("--event does not apply to --to-trace");
	return NULL;
}

static struct error *cmd_convert(struct command *command, int argc, char **argv)
{
	CLEANUP(conversion__deinit)
	struct conversion conversion = { .input.takes_several = true,
					 .profile.may_be_empty = true };
	const struct option_spec table[] = {
		OPT_TEXT(0, "to-folded", &conversion.folded_path, "file",
			 "write one line for each stack; - is standard output"),
		OPT_TEXT(0, "to-pprof", &conversion.pprof_path, "file",
			 "write a profile for pprof, Pyroscope or Parca"),
		OPT_TEXT(0, "to-trace", &conversion.trace_path, "file",
			 "write the scheduler's timeline for Perfetto"),
		OPT_TEXT(0, "to-json", &conversion.json_path, "file",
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
	TRY(command__parse_all(
		command, "(--to-folded | --to-pprof | --to-trace) <file> [<options>]", argc, argv));
	TRY(check_conversion(&conversion));
	read_options__prefer_merge(&conversion.input, conversion.event);
	conversion.input.takes_several = !conversion.trace_path && !conversion.json_path;
	conversion.input.session.no_frames = conversion.trace_path;
	TRY(profile__open(&conversion.profile, &conversion.input, command));
	if (conversion.folded_path)
		return convert_to_folded(&conversion, &command->log);
	if (conversion.pprof_path)
		return convert_to_pprof(&conversion, &command->log);
	if (conversion.json_path)
		return convert_to_json(&conversion, &command->log);
	return convert_to_trace(&conversion, &command->log);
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
	AUTO_FREE char *usual_path =
		xasprintf("%s.repaired", strcmp(source, "-") == 0 ? "perf.data" : source);

	return destination__copy_recording(session->reader, NULL, source, path ? path : usual_path,
					   &command->log);
}

static const struct subcommand subcommands[] = {
	{ "convert", cmd_convert,
	  "Export a recording as folded stacks, for pprof or for Perfetto" },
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
