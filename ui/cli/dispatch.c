#include "ui/cli/dispatch.h"

#include "ui/cli/bus_error.h"
#include "ui/cli/lacking.h"
#include "util/symbol/cache.h"

#include <signal.h>

static void print_overview(const struct subcommand *table, struct output *out)
{
	output__text(out, "usage: perf [--no-pager] [--version] <command> [<args>]\n\n");
	subcommand__print_table(table, out);
	output__printf(out, "   %-15s %s\n", "help", "Show this list, or the options of a command");
	output__text(out, "\nStart with 'perf record -g <program>', then 'perf report'.\n"
			  "'perf help <command>' shows the options of a command.\n");
}

static struct error *run(struct command *command, const struct subcommand *table, int argc,
			 char **argv)
{
	const struct subcommand *found = NULL;

	TRY(lacking__check_command(argv[0]));
	TRY(subcommand__find(table, "perf", argv[0], &found));
	command->name = found->name;
	TRY(strcmp(found->name, "config")
		    ? config__read(&command->config, CONFIG_ALL, &command->log)
		    : NULL);
	return found->run(command, argc, argv);
}

/* "perf help sched map" is "perf sched map -h". */
static struct error *run_help(struct command *command, const struct subcommand *table, int argc,
			      char **argv)
{
	if (!argc || strcmp(argv[0], "help") == 0) {
		print_overview(table, &command->out);
		return NULL;
	}
	if (argc > 2)
		return error__usage("unexpected argument '%s'", argv[2]);

	char *words[] = { argv[0], argv[1], NULL, NULL };

	words[argc] = "-h";
	return run(command, table, argc + 1, words);
}

static struct error *cmd_help(struct command *command, const struct subcommand *table, int argc,
			      char **argv)
{
	const struct option_spec own[] = {
		OPT_IMPLIED('a', "all", NULL, "all commands are always listed"),
		OPT_END,
	};

	command->name = "help";
	options__add(&command->options, own);
	command->options.stop_at_word = true;
	TRY(command__parse(command, "[<command> [<subcommand>]]", &argc, &argv));
	return run_help(command, table, argc, argv);
}

static struct error *run_line(struct command *command, const struct subcommand *table, int argc,
			      char **argv)
{
	bool help = false;
	int version = 0;
	const char *cache = NULL;
	bool list = false, list_options = false;
	const struct option_spec globals[] = {
		OPT_FLAG('h', "help", &help, ""),
		OPT_COUNTER('v', "version", &version, ""),
		OPT_TEXT(0, "buildid-dir", &cache, "directory", ""),
		OPT_FLAG(0, "no-pager", &command->no_pager, ""),
		OPT_IMPLIED('p', "paginate", NULL, ""),
		OPT_FLAG(0, "list-cmds", &list, "", .hidden = true),
		OPT_FLAG(0, "list-opts", &list_options, "", .hidden = true),
		OPT_END,
	};
	CLEANUP(options__deinit)
	struct options options = { .stop_at_word = true };

	options__add(&options, globals);
	lacking__refuse("", &options);
	TRY(options__parse(&options, &argc, &argv));
	if (list) {
		subcommand__print_names(table, &command->out);
		output__text(&command->out, "help\n");
		return NULL;
	}
	if (list_options) {
		options__print_names(&options, &command->out);
		return NULL;
	}
	if (cache)
		setenv(CACHE_VARIABLE, cache, true);
	if (version)
		return run(command, table, MIN(version, 2),
			   (char *[]){ "version", version > 1 ? "--build-options" : NULL, NULL });
	if (help)
		return run_help(command, table, argc, argv);
	if (!argc) {
		print_overview(table, &command->out);
		return error__exit(EXIT_FAILURE);
	}
	if (strcmp(argv[0], "help") == 0)
		return cmd_help(command, table, argc, argv);
	return run(command, table, argc, argv);
}

static void do_nothing(int signal __attribute__((unused)))
{
}

/* With a handler, a write past the limit fails like any other. No workload inherits it. */
static void survive_file_size_limit(void)
{
	if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
		signal(SIGXFSZ, SIG_IGN);
}

int dispatch(const struct subcommand *table, int argc, char **argv)
{
	struct command command;

	bus_error__catch();
	survive_file_size_limit();
	command__init(&command);
	return command__finish(&command, run_line(&command, table, argc, argv));
}
