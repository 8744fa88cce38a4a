#include "builtin.h"
#include "ui/cli/choice.h"
#include "ui/cli/read_options.h"
#include "ui/cli/record_options.h"
#include "ui/cli/rehearsal.h"
#include "ui/stdio/sched/sched_history.h"
#include "ui/stdio/sched/sched_latency.h"
#include "ui/stdio/sched/sched_map.h"
#include "ui/stdio/sched/sched_why.h"
#include "util/sched/preset.h"

#include <fcntl.h>

#define OPT_TIME(to)                                                                               \
	OPT_TEXT(0, "time", to, "range",                                                           \
		 "only this time: start,stop in seconds, or 10%/2, or 0%-10%")

/* What every view of a trace has. Starts out zeroed. */
struct view {
	struct read_options read;
	struct session *session;
	struct scheduler *scheduler;
	struct filter *filter;
};

static void view__close(struct view *view)
{
	filter__delete(STEAL(view->filter));
	scheduler__delete(STEAL(view->scheduler));
	session__delete(STEAL(view->session));
}

static void view__deinit(struct view *view)
{
	view__close(view);
	read_options__deinit(&view->read);
}

static struct error *view__parse(struct view *view, struct command *command, int argc, char **argv)
{
	read_options__add_input(&view->read, command);
	read_options__add_owners(&view->read, command);
	return command__parse_all(command, "[<options>]", argc, argv);
}

static struct error *view__open(struct view *view, struct command *command)
{
	view->read.session.no_frames = true;
	TRY(read_options__open(&view->read, command, &view->session));
	TRY(scheduler__new(view->session, &view->scheduler));
	return filter__new(&view->read.filter, view->session, &view->filter);
}

/* Warns. What came before any damage is still worth showing. */
static struct error *view__conclude(struct view *view)
{
	filter__warn_unmatched(view->filter);

	struct error *error = scheduler__conclude(view->scheduler);

	return error__first(error, session__conclude(view->session));
}

static struct error *sched_record(struct command *command, int argc, char **argv)
{
	CLEANUP(record_options__deinit) struct record_options options = {};
	struct target *target = &options.target.target;
	/* They come first so that --filter applies to them, but -h must work without them. */
	OWNED(error) unavailable = target_options__defer(
		&options.target, sched_preset__add_events(&options.target.evlist));

	record_options__add_all(&options, command);
	TRY(command__parse(command, "[<options>] [<command>]", &argc, &argv));
	TRY(STEAL(unavailable));
	options.owners = OWNERS_ALWAYS;
	options.settings.sampling.throttling = true;
	if (!target->pids.count && !target->tids.count && !target->users.count && !target->cpu_list)
		target->all_cpus = true;
	return record_run(&options, command, argc, argv);
}

struct map_arguments {
	struct map_options options;
	struct filter_options users, cgroups;
	const char *highlighted_cpus;
};

static void map_arguments__deinit(struct map_arguments *arguments)
{
	vector__deinit(&arguments->options.highlighted_ids);
	text_list__deinit(&arguments->options.task_names);
	filter__delete(arguments->options.highlighted_users);
	filter__delete(arguments->options.highlighted_cgroups);
	filter_options__deinit(&arguments->users);
	filter_options__deinit(&arguments->cgroups);
}

static struct error *parse_cpus(struct cpu_map *cpus, const char *list, const char *option)
{
	return list ? error__wrap(cpu_map__parse(cpus, list), "option '%s'", option) : NULL;
}

static struct error *sched_map(struct command *command, int argc, char **argv)
{
	CLEANUP(view__deinit) struct view view = {};
	CLEANUP(map_arguments__deinit) struct map_arguments arguments = {};
	CLEANUP(sched_map__deinit) struct sched_map map = {};
	struct map_options *options = &arguments.options;
	struct map_style style = {};
	const struct option_spec table[] = {
		OPT_IDS(0, "color-pids", &options->highlighted_ids, "list",
			"show these threads or processes in blue"),
		OPT_LIST(0, "color-users", &arguments.users.users, "list",
			 "show the tasks of these users in blue"),
		OPT_LIST(0, "color-cgroups", &arguments.cgroups.cgroups, "list",
			 "show the tasks of these cgroups or containers in blue",
			 .aliases = { "color-containers" }),
		OPT_TEXT(0, "color-cpus", &arguments.highlighted_cpus, "list",
			 "put the * of these CPUs on red"),
		OPT_TEXT(0, "cpus", &view.read.filter.cpus, "list",
			 "only the switches on these CPUs"),
		OPT_FLAG(0, "compact", &style.compact,
			 "give a CPU a column only once it has switched"),
		OPT_LIST(0, "task-name", &options->task_names, "list",
			 "only the tasks that ever had one of these names"),
		OPT_FLAG(0, "fuzzy-name", &options->fuzzy_names,
			 "let --task-name match a part of a name"),
		OPT_TIME(&view.read.filter.time),
		OPT_END,
	};

	options__add(&command->options, table);
	TRY(view__parse(&view, command, argc, argv));
	if (options->fuzzy_names && !options->task_names.count)
		return error__usage("--fuzzy-name needs --task-name");
	TRY(parse_cpus(&style.highlighted_cpus, arguments.highlighted_cpus, "--color-cpus"));
	TRY(parse_cpus(&(struct cpu_map){}, view.read.filter.cpus, "--cpus"));
	TRY(view__open(&view, command));
	if (arguments.users.users.count)
		TRY(filter__new(&arguments.users, view.session, &options->highlighted_users));
	if (arguments.cgroups.cgroups.count)
		TRY(filter__new(&arguments.cgroups, view.session, &options->highlighted_cgroups));
	options->filter = view.filter;
	style.repeat_legends = command->log.verbosity > 0;

	sched_map__init(&map, view.scheduler, options);
	command__start_pager(command);
	sched_map__warn_unmatched(&map);
	scheduler__warn_absent_cpus(view.scheduler, &style.highlighted_cpus);

	struct error *damage = view__conclude(&view);

	sched_map__print(&map, &style, &command->out);
	return damage;
}

#define OPT_BY(to, help) OPT_TEXT(0, "by", to, "owner", help " each user, cgroup or container")

/* Leaves it NULL if nothing was typed. */
static struct error *choose_owner(const char *typed, struct session *session,
				  const struct attribute **by)
{
	static const char *const owners[] = { [ATTRIBUTE_USER] = "user",
					      [ATTRIBUTE_CGROUP] = "cgroup",
					      [ATTRIBUTE_CONTAINER] = "container" };
	unsigned int chosen = 0;

	if (!typed)
		return NULL;
	TRY(error__wrap(choice__parse(typed, owners, ARRAY_SIZE(owners), &chosen),
			"option '--by'"));
	*by = attribute__get(chosen);
	return attribute__require(*by, session);
}

static struct error *sched_latency(struct command *command, int argc, char **argv)
{
	CLEANUP(view__deinit) struct view view = {};
	CLEANUP(text_list__deinit) struct text_list keys = {};
	CLEANUP(sched_latency__deinit) struct sched_latency latency = {};
	struct latency_options options = {};
	const char *grouping = NULL;
	const struct option_spec table[] = {
		OPT_LIST('s', "sort", &keys, "keys", "sort by avg, max, switch, runtime or pid"),
		OPT_FLAG('p', "pids", &options.by_thread,
			 "one row for each thread, not each command"),
		OPT_BY(&grouping, "one row for"),
		OPT_FLAG(0, "percentiles", &options.percentiles,
			 "add the p50, p95 and p99 of the delays"),
		OPT_TEXT('C', "CPU", &view.read.filter.cpus, "list", "only these CPUs"),
		OPT_TEXT(0, "cpu", &view.read.filter.cpus, "list", "the same", .hidden = true),
		OPT_TIME(&view.read.filter.time),
		OPT_END,
	};

	options__add(&command->options, table);
	TRY(view__parse(&view, command, argc, argv));
	TRY(latency_options__parse_keys(&options, &keys));
	if (grouping && options.by_thread)
		return error__usage("--by and --pids exclude each other");
	TRY(view__open(&view, command));
	TRY(choose_owner(grouping, view.session, &options.by));
	options.filter = view.filter;

	sched_latency__init(&latency, view.scheduler, &options);
	command__start_pager(command);

	struct error *damage = view__conclude(&view);

	sched_latency__print(&latency, &command->out);
	return damage;
}

static struct error *parse_priorities(struct history_options *options)
{
	const char *list = options->priority_list;
	OWNED(error) error = list ? cpu_map__parse(&options->priorities, list) : NULL;

	return error ? error__usage("option '--prio': '%s' is not a list such as 0-99,120", list)
		     : NULL;
}

struct timehist {
	struct streaming_job job;
	struct view *view;
	struct history_options options;
	const char *time;
};

static struct error *pass_timehist(struct streaming_job *job, struct command *command,
				   bool is_rehearsal)
{
	const struct timehist *timehist = CONTAINER_OF(job, struct timehist, job);
	struct history_options options = timehist->options;
	struct view *view = timehist->view;
	AUTO_VECTOR struct time_ranges times = {};
	AUTO_CLOSE const int nowhere = is_rehearsal ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
	CLEANUP(output__deinit) struct output unseen = { .fd = nowhere };
	struct output *out = is_rehearsal ? &unseen : &command->out;

	view__close(view);
	TRY(view__open(view, command));
	if (timehist->time)
		TRY(error__wrap(
			time_ranges__parse(&times, timehist->time, &view->session->time_base),
			"option '--time'"));
	time_ranges__follow(&times, view->session->clock);
	options.times = times;
	options.filter = view->filter;
	if (is_rehearsal)
		options.style.max_frames = 0;
	else
		command__start_pager(command);
	sched_history__print(view->scheduler, &options, out);
	TRY(output__flush(out));
	history_options__warn_unmatched(&options, view->scheduler);
	return view__conclude(view);
}

static struct error *sched_timehist(struct command *command, int argc, char **argv)
{
	CLEANUP(view__deinit) struct view view = {};
	struct timehist timehist = { { pass_timehist }, &view, { .style.max_frames = 5 } };
	struct history_options *options = &timehist.options;
	struct timehist_style *style = &options->style;
	struct filter_options *filter = &view.read.filter;
	bool only_summary = false, call_chains = true;
	const struct option_spec table[] = {
		OPT_FLAG('s', "summary", &only_summary, "show only a summary by thread"),
		OPT_FLAG('S', "with-summary", &options->summary, "show the rows, then the summary"),
		OPT_FLAG('w', "wakeups", &style->wakeups, "add a row for each wakeup"),
		OPT_FLAG('M', "migrations", &style->migrations, "add a row for each migration"),
		OPT_FLAG('n', "next", &style->next, "name the task that runs next"),
		OPT_FLAG('V', "cpu-visual", &style->cpu_visual,
			 "mark each row's CPU in a column of its own"),
		OPT_FLAG('I', "idle-hist", &options->idle_only,
			 "only idle times, and the tasks that led to them"),
		OPT_FLAG(0, "state", &style->state, "show the state in which a task left"),
		OPT_FLAG(0, "show-prio", &style->priority, "show priorities"),
		OPT_FLAG('g', "call-graph", &call_chains,
			 "show recorded call chains (the default)"),
		OPT_UNSIGNED(0, "max-stack", &style->max_frames, "frames",
			     "cut call chains to about this depth (5)", .most = UINT32_MAX),
		OPT_IDS('p', "pid", &filter->pids, "list", "only these processes"),
		OPT_IDS('t', "tid", &filter->tids, "list", "only these threads"),
		OPT_TEXT('C', "cpu", &filter->cpus, "list", "only these CPUs"),
		OPT_TEXT(0, "prio", &options->priority_list, "list", "only these priorities"),
		OPT_TIME(&timehist.time),
		OPT_END,
	};

	view.read.no_inline = true;
	options__add(&command->options, table);
	read_options__add_symbols(&view.read, command);
	TRY(view__parse(&view, command, argc, argv));
	options->rows = !only_summary || options->summary;
	options->summary |= only_summary;
	if (!options->rows && (style->wakeups || style->next))
		return error__hint(error__usage("-s shows no rows for -w or -n to add to"),
				   "-S shows both");
	if (!call_chains)
		style->max_frames = 0;
	TRY(parse_priorities(options));
	return streaming_job__run(&timehist.job, command, read_options__path(&view.read));
}

static struct error *sched_why(struct command *command, int argc, char **argv)
{
	enum { MOST_WAITS = 1000 };
	CLEANUP(view__deinit) struct view view = {};
	CLEANUP(culprit_options__deinit) struct culprit_options options = { .worst_count = 10 };
	CLEANUP(culprits__deinit) struct culprits culprits = {};
	const char *grouping = NULL;
	const struct option_spec table[] = {
		OPT_IDS('p', "pid", &options.ids, "list",
			"the waits of these threads or processes"),
		OPT_LIST('c', "comm", &options.comms, "list", "the waits of these commands"),
		OPT_BY(&grouping, "add up the culprits for"),
		OPT_UNSIGNED('n', "top", &options.worst_count, "count",
			     "show this many waits and culprits (10)", .least = 1,
			     .most = MOST_WAITS),
		OPT_TEXT('C', "cpu", &view.read.filter.cpus, "list",
			 "only the waits that end on these CPUs"),
		OPT_TIME(&view.read.filter.time),
		OPT_END,
	};

	options__add(&command->options, table);
	TRY(view__parse(&view, command, argc, argv));
	TRY(view__open(&view, command));
	TRY(choose_owner(grouping, view.session, &options.by));
	options.filter = view.filter;

	culprits__init(&culprits, view.scheduler, &options);
	command__start_pager(command);
	culprits__warn_unmatched(&culprits);

	struct error *damage = view__conclude(&view);

	culprits__print(&culprits, &command->out);
	return damage;
}

static const struct subcommand subcommands[] = {
	{ "record", sched_record, "record what the scheduler does" },
	{ "map", sched_map, "show which task ran on which CPU" },
	{ "latency", sched_latency, "add up how long tasks waited for a CPU" },
	{ "timehist", sched_timehist, "list each run of a task with its wait" },
	{ "why", sched_why, "explain the worst waits and name the culprits" },
	{ "script", cmd_script, "print the recorded events" },
	{},
};

/* As upstream, three letters of a name will do. */
static struct error *find_subcommand(const char *word, const struct subcommand **found)
{
	if (strlen(word) >= 3 && text__after("replay", word))
		return error__hint(error__usage("'perf sched replay' is not supported"),
				   "'perf data convert --to-trace' shows a trace as a timeline");
	for (*found = subcommands; (*found)->name && strlen(word) >= 3; ++*found) {
		if (text__after((*found)->name, word))
			return NULL;
	}
	return subcommand__find(subcommands, "perf sched", word, found);
}

/* Hands -i and -f on, since they may stand before the subcommand's name. */
static struct error *run_subcommand(const struct subcommand *subcommand,
				    const struct reader_options *input, struct command *command,
				    int argc, char **argv)
{
	AUTO_VECTOR VECTOR(const char *) words = {};
	AUTO_FREE char *name = xasprintf("sched %s", subcommand->name);
	const char *outer_name = command->name;

	vector__push(&words, argv[0]);
	if (input->path && subcommand->run == sched_record)
		return error__hint(error__usage("'perf sched record' has no input"),
				   "-o names its output");
	if (input->path) {
		vector__push(&words, "--input");
		vector__push(&words, input->path);
	}
	if (input->force && subcommand->run != sched_record)
		vector__push(&words, "--force");
	for (int i = 1; i < argc; i++)
		vector__push(&words, argv[i]);
	vector__push(&words, NULL);
	command->name = name;

	struct error *error = subcommand->run(command, (int)words.count - 1, (char **)words.items);

	command->name = outer_name;
	return error;
}

struct error *cmd_sched(struct command *command, int argc, char **argv)
{
	CLEANUP(read_options__deinit) struct read_options options = {};
	const struct subcommand *subcommand = NULL;

	command->subcommands = subcommands;
	read_options__add_input(&options, command);
	command->options.stop_at_word = true;
	TRY(command__parse(command, "[<options>] <command> [<options>]", &argc, &argv));
	if (!argc)
		return error__hint(error__usage("'perf sched' needs a command"),
				   "one of record, map, latency, timehist, why and script");
	TRY(find_subcommand(argv[0], &subcommand));
	TRY(read_options__check_one(&options));
	return run_subcommand(subcommand, &options.session.reader, command, argc, argv);
}
