/* perf inject: copies a recording, and adds build-ids or a JIT's code to it. */
#include "builtin.h"

#include "ui/export/destination.h"
#include "util/inject/injector.h"

#include <sys/stat.h>

struct error *cmd_inject(struct command *command, int argc, char **argv)
{
	CLEANUP(read_options__deinit)
	struct read_options input = { .session = { .no_frames = true, .reader.path = "-" } };
	OWNED(session) session = NULL;
	CLEANUP(injector__deinit) struct injector injector = {};
	const char *path = "-";
	bool sampled = false, all = false, jit = false;
	const struct option_spec table[] = {
		OPT_TEXT('o', "output", &path, "file", "write here, not to standard output"),
		OPT_FLAG('b', "build-ids", &sampled,
			 "add the build-ids of the files that were sampled"),
		OPT_FLAG(0, "buildid-all", &all, "add those of all mapped files"),
		OPT_FLAG('j', "jit", &jit,
			 "put the code of jitdumps into ELF files, and map those"),
		OPT_END,
	};
	struct stat status;

	options__add(&command->options, table);
	read_options__add_input(&input, command);
	TRY(command__parse_all(command, "[<options>]", argc, argv));
	input.session.reader.file_order = !sampled && !all && !jit;
	TRY(read_options__open(&input, command, &session));
	injector__init(&injector, session);
	injector.build_ids = all ? BUILD_IDS_ALL : sampled ? BUILD_IDS_SAMPLED : BUILD_IDS_NONE;
	injector.converts_jit = jit;
	injector.is_stream =
		strcmp(path, "-") == 0 || (!stat(path, &status) && S_ISFIFO(status.st_mode));
	/* Those who run it take anything on standard error for a failure. */
	command->log.gives_no_notes = !isatty(STDERR_FILENO) && !command->log.verbosity;
	TRY(destination__copy_recording(session->reader, &injector.editor,
					input.session.reader.path, path, &command->log));
	if (jit && !injector.jit.functions)
		log__note(&command->log, "%s names no jitdump with code in it", session->name);
	return NULL;
}
