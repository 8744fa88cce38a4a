#include "builtin.h"
#include "ui/cli/record_run.h"

struct error *cmd_record(struct command *command, int argc, char **argv)
{
	CLEANUP(record_options__deinit) struct record_options options = {};

	record_options__add_all(&options, command);
	TRY(command__parse(command, "[<options>] [--] [<command> [<arguments>]]", &argc, &argv));
	return record_run(&options, command, argc, argv);
}
