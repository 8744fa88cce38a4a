#include "builtin.h"

#include "ui/stdio/features.h"
#include "util/base/version.h"

struct error *cmd_version(struct command *command, int argc, char **argv)
{
	bool lists_features = false;
	const struct option_spec table[] = {
		OPT_FLAG(0, "build-options", &lists_features, "also list the features, as -v does"),
		OPT_END,
	};

	options__add(&command->options, table);
	TRY(command__parse_all(command, "[<options>]", argc, argv));
	output__text(&command->out, "perf version " PERF_VERSION_STRING "\n");
	if (lists_features || command->log.verbosity)
		build_features__print(&command->out);
	return NULL;
}
