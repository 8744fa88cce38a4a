#include "builtin.h"
#include "ui/stdio/script/script_options.h"

struct error *cmd_script(struct command *command, int argc, char **argv)
{
	CLEANUP(script_options__deinit) struct script_options options = {};

	script_options__add(&options, command);
	if (argc > 1 && text__has_word("record report", argv[1]))
		return error__hint(error__usage("'perf script %s' is not supported", argv[1]),
				   "pipe 'perf script --json' into your script");
	TRY(command__parse_all(command, "[<options>]", argc, argv));
	return script_options__run(&options, command);
}
