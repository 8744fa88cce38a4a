#include "ui/dispatch.h"

#include "ui/bus_error.h"

static void print_overview(const struct subcommand *table, struct output *out)
{
	output__text(out, "usage: perf [--no-pager] [--version] <command> [<args>]\n\n");
	subcommand__print_table(table, out);
	output__printf(out, "   %-15s %s\n", "help", "Show this list, or the options of a command");
	output__text(out, "\nStart with 'perf record -g <program>', then 'perf report'.\n"
			  "'perf help <command>' shows the options of a command.\n");
}

static void print_names(const struct subcommand *table, struct output *out)
{
	for (; table->name; table++)
		output__printf(out, "%s ", table->name);
	output__text(out, "help\n");
}

/* Upstream's other commands are refused by name, rather than taken for mistyped ones of ours. */
static struct error *check_supported(const char *name)
{
	static const char *const lacking[] = {
		"archive", "bench",  "c2c",    "check",	   "config",	"daemon",
		"ftrace",  "inject", "iostat", "kallsyms", "kmem",	"kvm",
		"kwork",   "lock",   "mem",    "probe",	   "timechart", "trace",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++) {
		if (strcmp(name, lacking[i]) == 0)
			return error__hint(error__new("'perf %s' is not supported", name),
					   "upstream perf has it, and reads our recordings; 'perf "
					   "help' lists our commands");
	}
	return NULL;
}

static struct error *run(struct command *command, const struct subcommand *table, int argc,
			 char **argv)
{
	const struct subcommand *found = NULL;

	TRY(check_supported(argv[0]));
	TRY(subcommand__find(table, "perf", argv[0], &found));
	command->name = found->name;
	return found->run(command, argc, argv);
}

/* "perf help sched map" is "perf sched map -h". */
static struct error *run_help(struct command *command, const struct subcommand *table, int argc,
			      char **argv)
{
	if (!argc || argv[0][0] == '-' || strcmp(argv[0], "help") == 0) {
		print_overview(table, &command->out);
		return NULL;
	}
	if (argc > 2)
		return error__usage("unexpected argument '%s'", argv[2]);

	char *words[] = { argv[0], argv[1], NULL, NULL };

	words[argc] = "-h";
	return run(command, table, argc + 1, words);
}

static struct error *run_line(struct command *command, const struct subcommand *table, int argc,
			      char **argv)
{
	bool help = false;
	bool version = false;
	bool list = false;
	const struct option_spec globals[] = {
		OPT_FLAG('h', "help", &help, ""),
		OPT_FLAG('v', "version", &version, ""),
		OPT_FLAG(0, "no-pager", &command->no_pager, ""),
		OPT_IMPLIED('p', "paginate", NULL, ""),
		OPT_FLAG(0, "list-cmds", &list, ""),
		OPT_END,
	};
	CLEANUP(options__deinit) struct options options = { .stop_at_word = true };

	options__add(&options, globals);
	TRY(options__parse(&options, &argc, &argv));
	if (list) {
		print_names(table, &command->out);
		return NULL;
	}
	if (version)
		return run(command, table, 1, (char *[]){ "version", NULL });
	if (help)
		return run_help(command, table, argc, argv);
	if (!argc) {
		print_overview(table, &command->out);
		return error__exit(EXIT_FAILURE);
	}
	if (strcmp(argv[0], "help") == 0)
		return run_help(command, table, argc - 1, argv + 1);
	return run(command, table, argc, argv);
}

int dispatch(const struct subcommand *table, int argc, char **argv)
{
	struct command command;

	bus_error__catch();
	command__init(&command);
	return command__finish(&command, run_line(&command, table, argc, argv));
}
