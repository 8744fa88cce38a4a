/* perf check feature: for scripts that ask what this perf can do. */
#include "builtin.h"

#include "ui/stdio/features.h"

struct error *cmd_check(struct command *command, int argc, char **argv)
{
	CLEANUP(text_list__deinit) struct text_list names = {};
	SCRATCH(unseen);

	TRY(command__parse(command, "feature <name>[,<name>...]", &argc, &argv));
	for (int i = 1; i < argc; i++)
		text_list__split(&names, argv[i], ",");
	if (!names.count || strcmp(argv[0], "feature") != 0)
		return error__usage("name what to check, as in 'perf check feature zstd'");
	vector__for_each (name, &names) {
		const enum feature_answer answer =
			build_feature__print(*name, command->log.quiet ? &unseen : &command->out);

		if (answer == FEATURE_IS_UNKNOWN)
			log__warn(&command->log,
				  "'%s' is none of the features that 'perf version "
				  "--build-options' lists",
				  *name);
		command->exit_status |= answer != FEATURE_IS_ON;
	}
	return NULL;
}
