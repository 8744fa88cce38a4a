#include "builtin.h"
#include "util/base/version.h"

struct error *cmd_version(struct command *command, int argc, char **argv)
{
	TRY(command__parse_all(command, "[<options>]", argc, argv));
	output__text(&command->out, "perf version " PERF_VERSION_STRING "\n");
	return NULL;
}
