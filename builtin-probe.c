/* perf probe: adds, lists and removes the probes that have names in tracefs. */
#include "builtin.h"

#include "util/probe/placement.h"

#include <fnmatch.h>

enum probe_action {
	ACTION_ADD,
	ACTION_SHOW,
	ACTION_DELETE,
	ACTION_LIST,
	ACTION_FUNCTIONS,
	ACTION_COUNT
};

struct action_handler {
	struct option_handler handler;
	bool given;
	struct text_list values;
};

struct probe_options {
	struct action_handler actions[ACTION_COUNT];
	const char *path, *filter;
	bool dry_run, force, no_inlines;
};

static void probe_options__deinit(struct probe_options *options)
{
	for (int action = 0; action < ACTION_COUNT; action++)
		text_list__deinit(&options->actions[action].values);
}

static struct error *handle_action(struct option_handler *handler, const char *value,
				   bool negated __attribute__((unused)))
{
	struct action_handler *action = CONTAINER_OF(handler, struct action_handler, handler);

	action->given = true;
	if (value)
		vector__push(&action->values, xstrdup(value));
	return NULL;
}

static struct error *parse_options(struct probe_options *options, struct command *command, int argc,
				   char **argv)
{
	struct action_handler *actions = options->actions;
	const struct option_spec table[] = {
		OPT_HANDLER('a', "add", &actions[ACTION_ADD].handler, "probe",
			    "add a probe; the option may be left out"),
		OPT_HANDLER('D', "definition", &actions[ACTION_SHOW].handler, "probe",
			    "print what the kernel would be told"),
		OPT_HANDLER('d', "del", &actions[ACTION_DELETE].handler, "[group:]event",
			    "remove the probes that match"),
		OPT_HANDLER('l', "list", &actions[ACTION_LIST].handler, "[group:]event",
			    "list the probes", .value = OPTION_VALUE_LOOSE),
		OPT_HANDLER('F', "funcs", &actions[ACTION_FUNCTIONS].handler, "pattern",
			    "list the functions that can be probed", .value = OPTION_VALUE_LOOSE),
		OPT_TEXT('x', "exec", &options->path, "file",
			 "in this program or library, rather than the kernel"),
		OPT_TEXT(0, "filter", &options->filter, "pattern",
			 "the same as a pattern after -F"),
		OPT_FLAG('n', "dry-run", &options->dry_run, "change nothing"),
		OPT_FLAG('f', "force", &options->force, "if the name is taken, add a number to it"),
		OPT_FLAG(0, "no-inlines", &options->no_inlines,
			 "leave out the places where a function was inlined"),
		OPT_IMPLIED(0, "demangle", NULL, "accepted: both spellings of a name are found"),
		OPT_END,
	};

	for (int action = 0; action < ACTION_COUNT; action++)
		actions[action].handler.handle = handle_action;
	options__add(&command->options, table);
	TRY(command__parse(command, "[<options>] [<probe>...]", &argc, &argv));

	SCRATCH(words);

	/* As upstream takes them, the other words are one probe. */
	for (int i = 0; i < argc; i++)
		output__printf(&words, "%s%s", i ? " " : "", argv[i]);
	return argc ? handle_action(&actions[ACTION_ADD].handler, output__string(&words), false)
		    : NULL;
}

static bool have_one_name(const struct named_probe *left, const struct named_probe *right)
{
	return strcmp(left->group, right->group) == 0 && strcmp(left->event, right->event) == 0;
}

static bool is_taken(const struct named_probes *probes, size_t count,
		     const struct named_probe *probe)
{
	for (size_t i = 0; i < count; i++) {
		if (have_one_name(&probes->items[i], probe))
			return true;
	}
	return false;
}

/* 'existing' is empty for -D. The new probes from 'first' on are of one definition. */
static struct error *choose_names(const struct named_probes *existing, struct named_probes *added,
				  size_t first, bool force)
{
	for (struct named_probe *probe = added->items + first; probe < added->items + added->count;
	     probe++) {
		AUTO_FREE char *stem = xstrdup(probe->event);

		for (int number = 1;
		     is_taken(existing, existing->count, probe) || is_taken(added, first, probe);
		     number++) {
			if (!force)
				return error__hint(error__new("the event '%s:%s' exists already",
							      probe->group, probe->event),
						   "remove it with -d, choose a name with NAME=, "
						   "or add a number with -f");
			free(probe->event);
			probe->event = xasprintf("%s_%d", stem, number);
		}
	}
	return NULL;
}

static struct error *place_all(const struct probe_options *options, const struct text_list *texts,
			       const struct named_probes *existing, const struct log *log,
			       struct named_probes *added)
{
	OWNED(program) program = NULL;

	TRY(options->path ? program__open(options->path, &program) : NULL);
	vector__for_each (text, texts) {
		CLEANUP(probe_definition__deinit) struct probe_definition definition = {};
		const size_t first = added->count;

		TRY(probe_definition__parse(&definition, *text));
		TRY(probe_definition__place(
			&definition,
			&(struct placement_options){ program, options->no_inlines, log }, added));
		TRY(choose_names(existing, added, first, options->force));
	}
	return NULL;
}

static char *line_of(const struct named_probe *probe)
{
	AUTO_FREE char *name = xasprintf("%s:%s", probe->group, probe->event),
		       *description = named_probe__describe(probe);

	return xasprintf("  %-20s (on %s)", name, description);
}

static void print_line(struct output *out, const char *text)
{
	output__escaped(out, text);
	output__char(out, '\n');
}

/* Either all are added, or none. */
static struct error *add_probes(const struct probe_options *options, const struct log *log)
{
	CLEANUP(named_probes__deinit) struct named_probes existing = {}, added = {};

	TRY(named_probes__read(&existing));
	TRY(place_all(options, &options->actions[ACTION_ADD].values, &existing, log, &added));
	for (size_t count = 0; !options->dry_run && count < added.count; count++) {
		struct error *error = named_probe__add(&added.items[count]);

		while (error && count)
			error__delete(named_probe__remove(&added.items[--count]));
		TRY(error);
	}
	log__note(log, "Added new event%s:", added.count > 1 ? "s" : "");
	vector__for_each (probe, &added) {
		AUTO_FREE char *line = line_of(probe);

		log__note(log, "%s", line);
	}
	log__note(log, "%s", "");
	log__note(log, "%s",
		  options->dry_run ? "That was a dry run. Without -n, record it with:"
				   : "Record it, or count or trace it, by its name:");
	log__note(log, "    perf record -e %s:%s -aR sleep 1", vector__last(&added)->group,
		  vector__last(&added)->event);
	return NULL;
}

static struct error *show_definitions(const struct probe_options *options, struct command *command)
{
	CLEANUP(named_probes__deinit) struct named_probes added = {};

	TRY(place_all(options, &options->actions[ACTION_SHOW].values, &(struct named_probes){},
		      &command->log, &added));
	vector__for_each (probe, &added) {
		AUTO_FREE char *definition = named_probe__definition(probe);

		print_line(&command->out, definition);
	}
	return NULL;
}

static struct error *delete_probes(const struct probe_options *options, const struct log *log)
{
	vector__for_each (pattern, &options->actions[ACTION_DELETE].values) {
		CLEANUP(named_probes__deinit) struct named_probes existing = {};
		bool has_matched = false;

		TRY(named_probes__read(&existing));
		vector__for_each (probe, &existing) {
			if (!named_probe__matches(probe, text__trim(*pattern)) ||
			    is_taken(&existing, probe - existing.items, probe))
				continue;
			has_matched = true;
			TRY(options->dry_run ? NULL : named_probe__remove(probe));
			log__note(log, "Removed event: %s:%s", probe->group, probe->event);
		}
		if (!has_matched)
			return error__hint(error__new("no probe matches '%s'", *pattern),
					   "'perf probe -l' lists them");
	}
	return NULL;
}

static struct error *list_probes(const struct text_list *patterns, struct output *out)
{
	CLEANUP(named_probes__deinit) struct named_probes existing = {};

	TRY(named_probes__read(&existing));
	vector__for_each (probe, &existing) {
		bool matches = !patterns->count;

		vector__for_each (pattern, patterns)
			matches |= named_probe__matches(probe, *pattern);

		AUTO_FREE char *line = matches ? line_of(probe) : NULL;

		if (line)
			print_line(out, line);
	}
	return NULL;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct program_symbol *)left)->name,
		      ((const struct program_symbol *)right)->name);
}

static struct error *list_functions(const struct probe_options *options, struct output *out)
{
	const struct text_list *patterns = &options->actions[ACTION_FUNCTIONS].values;
	const char *pattern = patterns->count ? *vector__last(patterns) : options->filter ?: "!_*";
	CLEANUP(program_symbols__deinit) struct program_symbols functions = {};
	OWNED(program) program = NULL;

	if (strpbrk(pattern, "&|"))
		return error__usage("'&' and '|' in a pattern are not supported");
	TRY(options->path ? program__open(options->path, &program) : NULL);
	if (program)
		program__find_functions(program, *pattern == '!' ? "*" : pattern, &functions);
	else
		kernel__find_symbols(*pattern == '!' ? "*" : pattern, true, &functions);
	vector__sort(&functions, compare_names);
	vector__for_each (function, &functions) {
		if ((*pattern != '!' || fnmatch(pattern + 1, function->name, 0)) &&
		    (function == functions.items || compare_names(function, function - 1)))
			print_line(out, function->name);
	}
	return NULL;
}

struct error *cmd_probe(struct command *command, int argc, char **argv)
{
	CLEANUP(probe_options__deinit) struct probe_options options = {};
	const struct action_handler *actions = options.actions;

	TRY(parse_options(&options, command, argc, argv));

	const bool changes = actions[ACTION_ADD].given || actions[ACTION_DELETE].given;

	if (changes + actions[ACTION_SHOW].given + actions[ACTION_LIST].given +
		    actions[ACTION_FUNCTIONS].given !=
	    1)
		return error__hint(
			error__usage("give one of a probe to add or remove, -D, -l and -F"),
			"for example: perf probe -x ./program main argc");
	if (options.filter && !actions[ACTION_FUNCTIONS].given)
		return error__usage("--filter needs -F");
	if (actions[ACTION_SHOW].given)
		return show_definitions(&options, command);
	if (!changes)
		return actions[ACTION_LIST].given
			       ? list_probes(&actions[ACTION_LIST].values, &command->out)
			       : list_functions(&options, &command->out);
	TRY(delete_probes(&options, &command->log));
	return actions[ACTION_ADD].given ? add_probes(&options, &command->log) : NULL;
}
