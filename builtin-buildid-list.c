#include "builtin.h"
#include "ui/cli/read_options.h"
#include "ui/stdio/inspect/build_id_list.h"
#include "util/symbol/elf/elf_file.h"
#include "util/symbol/kernel/this_machine.h"

static struct error *print_one(const struct build_id *id, const char *owner, struct output *out)
{
	if (!id->size)
		return error__new("%s has no build-id", owner);
	build_id__print(id, out);
	output__char(out, '\n');
	return NULL;
}

/* NULL for anything else, whose faults are for the reader of recordings to report. */
static struct elf_file *open_if_elf(const char *path)
{
	struct elf_file *file = NULL;

	if (path)
		error__delete(elf_file__open(path, &file));
	return file;
}

struct error *cmd_buildid_list(struct command *command, int argc, char **argv)
{
	CLEANUP(read_options__deinit) struct read_options input = {};
	OWNED(session) session = NULL;
	bool hits_only = false, kernel = false;
	const struct option_spec table[] = {
		OPT_FLAG('H', "with-hits", &hits_only,
			 "list only the objects that samples fell in"),
		OPT_FLAG('k', "kernel", &kernel, "print the build-id of the running kernel"),
		OPT_END,
	};

	options__add(&command->options, table);
	read_options__add_input(&input, command);
	TRY(command__parse_all(command, "[<options>]", argc, argv));
	if (kernel) {
		const struct build_id id = running_kernel__build_id();

		return print_one(&id, "the running kernel", &command->out);
	}

	OWNED(elf_file) binary = open_if_elf(input.session.reader.path);

	if (binary) {
		AUTO_FREE char *owner = xasprintf("'%s'", binary->path);

		return print_one(&binary->build_id, owner, &command->out);
	}
	TRY(read_options__open(&input, command, &session));
	return build_id_list__print(session, hits_only, &command->out);
}
