#include "ui/cli/command.h"

#include "ui/cli/choice.h"
#include "ui/cli/lacking.h"
#include "ui/cli/pager.h"

#include <errno.h>

static struct error *handle_color(struct option_handler *handler, const char *value, bool negated)
{
	static const char *const modes[] = {
		[COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never"
	};
	unsigned int mode = negated ? COLOR_NEVER : COLOR_ALWAYS;

	if (value && !negated)
		TRY(choice__parse(value, modes, ARRAY_SIZE(modes), &mode));
	CONTAINER_OF(handler, struct command, color_handler)->color_mode = mode;
	return NULL;
}

void command__init(struct command *command)
{
	*command = (struct command){
		.log = { .stream = stderr },
		.stdout_is_terminal = isatty(STDOUT_FILENO),
		.color_handler = { handle_color },
	};
	output__init(&command->out, STDOUT_FILENO, "standard output");
}

int command__finish(struct command *command, struct error *error)
{
	struct error *unwritten = output__flush(&command->out);

	if (command->pager)
		pager__stop(command->pager, &command->out, &command->log);
	if (error && error->exit_status == 0 && unwritten)
		error__delete(STEAL(error));
	error = error__first(error, unwritten);

	const int status = error ? error->exit_status : command->exit_status;

	if (error && error->code == EPIPE)
		error__delete(error);
	else
		log__error(&command->log, error);
	options__deinit(&command->options);
	config__deinit(&command->config);
	output__deinit(&command->out);
	return status;
}

bool command__wants_color(const struct command *command, int fd)
{
	const char *no_color = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	if (command->color_mode != COLOR_AUTO)
		return command->color_mode == COLOR_ALWAYS;
	if ((no_color && *no_color) || (terminal && strcmp(terminal, "dumb") == 0))
		return false;
	return fd == STDOUT_FILENO ? command->stdout_is_terminal : isatty(fd);
}

struct error *command__parse(struct command *command, const char *usage, int *argc, char ***argv)
{
	bool help = false;
	bool list = false, list_commands = false;
	const struct subcommand *subcommands = STEAL(command->subcommands);
	const struct option_spec common[] = {
		OPT_COUNTER('v', "verbose", &command->log.verbosity, "say more about what is done"),
		OPT_FLAG('q', "quiet", &command->log.quiet, "print no notes or warnings"),
		OPT_HANDLER(0, "color", &command->color_handler, "when",
			    "colour the output: always, never or auto",
			    .value = OPTION_VALUE_ATTACHED, .negatable = true),
		OPT_FLAG('h', "help", &help, "show this help"),
		OPT_FLAG(0, "list-opts", &list, "list the options for completion", .hidden = true),
		OPT_FLAG(0, "list-cmds", &list_commands, "list the subcommands for completion",
			 .hidden = true),
		OPT_END,
	};

	options__add(&command->options, common);

	CLEANUP(options__deinit) struct options options = command->options;

	command->options = (struct options){};
	lacking__refuse(command->name, &options);
	TRY(config__apply(&command->config, command->name, &options));

	struct error *error = options__parse(&options, argc, argv);

	if (error && !error->hint && error->exit_status == EXIT_USAGE)
		return error__hint(error, "'perf %s -h' lists the options", command->name);
	if (error)
		return error;
	command->out.color = command__wants_color(command, STDOUT_FILENO);
	if (help) {
		output__printf(&command->out, "usage: perf %s %s\n\n", command->name, usage);
		if (subcommands) {
			subcommand__print_table(subcommands, &command->out);
			output__char(&command->out, '\n');
		}
		options__print_help(&options, &command->out);
	} else if (list) {
		options__print_names(&options, &command->out);
	} else if (list_commands) {
		subcommand__print_names(subcommands, &command->out);
		output__char(&command->out, '\n');
	}
	return help || list || list_commands ? error__exit(0) : NULL;
}

struct error *command__parse_all(struct command *command, const char *usage, int argc, char **argv)
{
	TRY(command__parse(command, usage, &argc, &argv));
	if (argc)
		return error__hint(error__usage("unexpected argument '%s'", argv[0]),
				   "'perf %s -h' shows the usage", command->name);
	return NULL;
}

void command__start_pager(struct command *command)
{
	if (command->stdout_is_terminal && !command->no_pager)
		command->pager = pager__start(&command->out, &command->log);
	command->no_pager = true;
}

struct error *subcommand__find(const struct subcommand *table, const char *parent, const char *name,
			       const struct subcommand **found)
{
	struct suggestion suggestion = { .word = name };

	for (*found = table; (*found)->name; ++*found) {
		if (strcmp((*found)->name, name) == 0)
			return NULL;
		suggestion__consider(&suggestion, (*found)->name);
	}

	struct error *error = error__new("'%s' is not a %s%ccommand", name, parent,
					 strchr(parent, ' ') ? ' ' : '-');

	if (suggestion.best)
		return error__hint(error, "did you mean '%s %s'?", parent, suggestion.best);
	return error__hint(error, "'%s -h' lists the commands", parent);
}

void subcommand__print_table(const struct subcommand *table, struct output *out)
{
	for (; table->name; table++)
		output__printf(out, "   %-15s %s\n", table->name, table->summary);
}

void subcommand__print_names(const struct subcommand *table, struct output *out)
{
	for (; table && table->name; table++)
		output__printf(out, "%s ", table->name);
}

struct winsize command__screen(const struct command *command)
{
	struct winsize screen = {};

	if (command->stdout_is_terminal)
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen);
	return screen;
}
