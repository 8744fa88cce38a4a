#include "ui/command.h"

#include "ui/choice.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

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

static void stop_pager(struct command *command)
{
	if (!command->pager)
		return;
	if (command->log.stream != stderr)
		fclose(command->log.stream);
	command->log.stream = stderr;
	close(command->out.fd);
	while (waitpid(command->pager, NULL, 0) < 0 && errno == EINTR)
		continue;
}

int command__finish(struct command *command, struct error *error)
{
	struct error *unwritten = output__flush(&command->out);

	stop_pager(command);
	if (error && error->exit_status == 0 && unwritten)
		error__delete(STEAL(error));
	error = error__first(error, unwritten);

	const int status = error ? error->exit_status : command->exit_status;

	if (error && error->code == EPIPE)
		error__delete(error);
	else
		log__error(&command->log, error);
	options__deinit(&command->options);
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
	bool list = false;
	const struct option_spec common[] = {
		OPT_COUNTER('v', "verbose", &command->log.verbosity, "say more about what is done"),
		OPT_FLAG('q', "quiet", &command->log.quiet, "print no notes or warnings"),
		OPT_HANDLER(0, "color", &command->color_handler, "when",
			    "colour the output: always, never or auto",
			    .value = OPTION_VALUE_ATTACHED, .negatable = true),
		OPT_FLAG('h', "help", &help, "show this help"),
		OPT_FLAG(0, "list-opts", &list, "list the options for completion", .hidden = true),
		OPT_END,
	};

	options__add(&command->options, common);

	CLEANUP(options__deinit) struct options options = command->options;

	command->options = (struct options){};

	struct error *error = options__parse(&options, argc, argv);

	if (error && !error->hint && error->exit_status == EXIT_USAGE)
		return error__hint(error, "'perf %s -h' lists the options", command->name);
	if (error)
		return error;
	command->out.color = command__wants_color(command, STDOUT_FILENO);
	if (help) {
		output__printf(&command->out, "usage: perf %s %s\n\n", command->name, usage);
		options__print_help(&options, &command->out);
	} else if (list) {
		options__print_names(&options, &command->out);
	}
	return help || list ? error__exit(0) : NULL;
}

struct error *command__parse_all(struct command *command, const char *usage, int argc, char **argv)
{
	TRY(command__parse(command, usage, &argc, &argv));
	if (argc)
		return error__hint(error__usage("unexpected argument '%s'", argv[0]),
				   "'perf %s -h' shows the usage", command->name);
	return NULL;
}

static const char *pager_command(void)
{
	const char *pager = getenv("PERF_PAGER");

	if (!pager)
		pager = getenv("PAGER");
	return pager ? pager : "if command -v less >/dev/null; then exec less; else exec cat; fi";
}

static pid_t spawn_pager(const char *pager, int input)
{
	char *const argv[] = { "sh", "-c", (char *)pager, NULL };
	posix_spawn_file_actions_t actions;
	pid_t pid = 0;

	setenv("LESS", "FRSX", 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);

	const int failed = posix_spawn(&pid, "/bin/sh", &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	return failed ? 0 : pid;
}

void command__start_pager(struct command *command)
{
	const char *pager = pager_command();
	int ends[2];

	if (command->no_pager || command->pager || !command->stdout_is_terminal || !*pager ||
	    strcmp(pager, "cat") == 0 || pipe2(ends, O_CLOEXEC) < 0)
		return;
	command->pager = spawn_pager(pager, ends[0]);
	close(ends[0]);
	if (!command->pager) {
		close(ends[1]);
		return;
	}
	command->out.fd = ends[1];

	FILE *log = isatty(STDERR_FILENO) ? fdopen(fcntl(ends[1], F_DUPFD_CLOEXEC, 0), "w") : NULL;

	if (log)
		command->log.stream = log;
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

	struct error *error = error__new("'%s' is not a %s command", name, parent);

	if (suggestion.best)
		return error__hint(error, "did you mean '%s %s'?", parent, suggestion.best);
	return error__hint(error, "'%s -h' lists the commands", parent);
}

void subcommand__print_table(const struct subcommand *table, struct output *out)
{
	for (; table->name; table++)
		output__printf(out, "   %-15s %s\n", table->name, table->summary);
}
