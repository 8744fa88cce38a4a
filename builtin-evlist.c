#include "builtin.h"
#include "ui/cli/read_options.h"
#include "ui/stdio/inspect/event_list.h"

struct error *cmd_evlist(struct command *command, int argc, char **argv)
{
	CLEANUP(read_options__deinit) struct read_options input = { .session.no_frames = true };
	OWNED(session) session = NULL;
	bool rates = false, groups = false, trace_fields = false;
	const struct option_spec table[] = {
		OPT_FLAG('F', "freq", &rates, "show each event's sampling frequency or period"),
		OPT_FLAG('g', "group", &groups, "show each group of events on one line"),
		OPT_FLAG(0, "trace-fields", &trace_fields, "show the fields of each tracepoint"),
		OPT_END,
	};

	options__add(&command->options, table);
	read_options__add_input(&input, command);
	TRY(command__parse_all(command, "[<options>]", argc, argv));

	const bool attrs = command->log.verbosity > 0;

	if (groups && (attrs || rates))
		return error__usage("--group cannot be combined with --verbose or --freq");
	TRY(read_options__open(&input, command, &session));

	const enum event_list_view details = attrs ? EVENT_LIST_ATTRS : EVENT_LIST_RATES;
	const enum event_list_view names = groups ? EVENT_LIST_GROUPS : EVENT_LIST_NAMES;

	event_list__print(session, attrs || rates ? details : names, trace_fields, &command->out);
	return NULL;
}
