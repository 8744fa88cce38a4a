#include "builtin.h"
#include "ui/cli/read_options.h"
#include "ui/cli/stat_runs.h"
#include "ui/cli/target_options.h"
#include "util/event/companions.h"
#include "util/stat/presets.h"

#include <sys/stat.h>

struct stat_options {
	struct target_options events;
	struct stat_runs runs;
	struct text_list each_cgroup;
	int detail;
	bool no_events;
	bool json;
	bool big_numbers;
	bool no_csv_summary;
	bool per[AGGREGATE_USER + 1];
	const char *delay, *interval, *timeout, *cache;
	uint64_t log_fd;
	bool has_log_fd;
};

static void stat_options__deinit(struct stat_options *options)
{
	target_options__deinit(&options->events);
	text_list__deinit(&options->each_cgroup);
}

static void add_counting_options(struct stat_options *options, struct command *command)
{
	struct stat_runs *runs = &options->runs;
	const struct option_spec table[] = {
		OPT_LIST(0, "for-each-cgroup", &options->each_cgroup, "cgroups",
			 "count every event in each of these cgroups, or regular expressions"),
		OPT_COUNTER('d', "detailed", &options->detail,
			    "add cache events; up to three times"),
		OPT_FLAG('n', "null", &options->no_events, "count nothing, only take the time"),
		OPT_FLAG('i', "no-inherit", &runs->run.no_inherit,
			 "leave out new threads and child processes"),
		OPT_FLAG(0, "no-scale", &runs->run.no_scale,
			 "do not extrapolate a counter that ran part of the time"),
		OPT_UNSIGNED('r', "repeat", &runs->repeat, "n",
			     "run n times and show the mean and its error; 0 for ever"),
		OPT_TEXT(0, "pre", &runs->pre, "command", "run a shell command before each run"),
		OPT_TEXT(0, "post", &runs->post, "command", "run a shell command after each run"),
		OPT_FLAG('S', "sync", &runs->sync, "flush the file systems before each run"),
		OPT_TEXT('D', "delay", &options->delay, "ms",
			 "start counting after this time; -1 waits for --control"),
		OPT_TEXT(0, "timeout", &options->timeout, "ms", "stop after this time"),
		OPT_TEXT('I', "interval-print", &options->interval, "ms",
			 "print the counts of each such interval"),
		OPT_UNSIGNED(0, "interval-count", &runs->run.interval_count, "n",
			     "stop after n intervals"),
		OPT_TEXT(0, "control", &runs->control, "channel",
			 "take commands from fifo:COMMANDS[,ACKS] or fd:N[,M]"),
		OPT_END,
	};

	options__add(&command->options, table);
}

static void add_output_options(struct stat_options *options, struct command *command)
{
	struct stat_runs *runs = &options->runs;
	const struct option_spec table[] = {
		OPT_FLAG('A', "no-aggr", &options->per[AGGREGATE_CPU], "show each CPU"),
		OPT_FLAG(0, "per-core", &options->per[AGGREGATE_CORE], "show each core"),
		OPT_TEXT(0, "per-cache", &options->cache, "level",
			 "show each cache of the last level, or of one such as L2",
			 .value = OPTION_VALUE_ATTACHED, .given = &options->per[AGGREGATE_CACHE]),
		OPT_FLAG(0, "per-cluster", &options->per[AGGREGATE_CLUSTER], "show each cluster"),
		OPT_FLAG(0, "per-die", &options->per[AGGREGATE_DIE], "show each die"),
		OPT_FLAG(0, "per-socket", &options->per[AGGREGATE_SOCKET], "show each socket"),
		OPT_FLAG(0, "per-node", &options->per[AGGREGATE_NODE], "show each NUMA node"),
		OPT_FLAG(0, "per-thread", &options->per[AGGREGATE_THREAD], "show each thread"),
		OPT_FLAG(0, "per-user", &options->per[AGGREGATE_USER], "show each user of -u"),
		OPT_FLAG(0, "percore-show-thread", &runs->output.printer.repeats_cores,
			 "with -A, show the sum of a percore event for each CPU of the core"),
		OPT_FLAG(0, "metric-only", &runs->output.printer.metrics_only,
			 "show only the ratios, side by side"),
		OPT_FLAG(0, "no-merge", &runs->no_merge, "show each unit of an uncore PMU"),
		OPT_FLAG(0, "hybrid-merge", &runs->hybrid_merge, "sum the kinds of core"),
		OPT_FLAG(0, "table", &runs->output.printer.list_runs,
			 "with -r, list each run's time"),
		OPT_FLAG(0, "summary", &runs->summary, "with -I, end with the totals"),
		OPT_FLAG(0, "no-csv-summary", &options->no_csv_summary,
			 "leave 'summary' off the totals in CSV"),
		OPT_FLAG(0, "interval-clear", &runs->output.printer.clear_screen,
			 "with -I, clear the screen each time"),
		OPT_FLAG('B', "big-num", &options->big_numbers,
			 "group digits as the locale does (the default)"),
		OPT_TEXT('x', "field-separator", &runs->output.printer.separator, "separator",
			 "print CSV"),
		OPT_FLAG('j', "json-output", &options->json, "print a JSON object on each line"),
		OPT_TEXT('o', "output", &runs->output.path, "file",
			 "write here, not to standard error"),
		OPT_FLAG(0, "append", &runs->output.append, "add to the file of -o"),
		OPT_UNSIGNED(0, "log-fd", &options->log_fd, "fd", "write to this descriptor",
			     .most = INT32_MAX, .given = &options->has_log_fd),
		OPT_END,
	};

	options__add(&command->options, table);
}

static struct error *parse_time(const char *option, const char *text, uint64_t *nanoseconds)
{
	return text ? error__wrap(text__to_duration(text, NSEC_PER_MSEC, nanoseconds), "%s", option)
		    : NULL;
}

static struct error *settle_timing(struct stat_options *options)
{
	struct stat_runs *runs = &options->runs;
	struct run_settings *run = &runs->run;

	run->start_disabled = options->delay && strcmp(options->delay, "-1") == 0;
	if (run->start_disabled && !runs->control)
		return error__usage("-D -1 needs --control, or nothing would enable the events");
	TRY(parse_time("--delay", run->start_disabled ? NULL : options->delay, &run->delay));
	TRY(parse_time("--interval-print", options->interval, &run->interval));
	TRY(parse_time("--timeout", options->timeout, &run->timeout));
	run->start_disabled |= run->delay > 0;
	if (run->interval && run->interval < NSEC_PER_MSEC)
		return error__usage("the shortest interval is 1 ms");
	if (!run->interval && (run->interval_count || runs->output.printer.clear_screen))
		return error__usage("--interval-count and --interval-clear need -I");
	if (runs->repeat != 1 && run->interval)
		return error__usage("-r and -I exclude each other");
	if (runs->repeat != 1 && !run->workload.argv && !run->timeout)
		return error__usage("-r needs a command or --timeout to end each run");
	if (runs->output.printer.list_runs && runs->repeat < 2)
		return error__usage("--table needs -r with at least two runs");
	return NULL;
}

static struct error *settle_output(struct stat_options *options)
{
	struct stat_runs *runs = &options->runs;
	struct stat_printer *printer = &runs->output.printer;

	if (printer->separator && options->json)
		return error__usage("-x and -j exclude each other");
	if (printer->separator && !*printer->separator)
		return error__usage("the separator of -x is empty");
	if (runs->output.path && options->has_log_fd)
		return error__usage("-o and --log-fd exclude each other");
	if (printer->separator && strcmp(printer->separator, "\\t") == 0)
		printer->separator = "\t";
	if (runs->output.path && strcmp(runs->output.path, "-") == 0)
		runs->output.path = NULL;
	printer->format = options->json ? STAT_JSON : printer->separator ? STAT_CSV : STAT_TABLE;
	printer->no_big_numbers = !options->big_numbers;
	printer->label_summary = runs->run.interval && !options->no_csv_summary;
	runs->output.fd = options->has_log_fd ? (int)options->log_fd : STDERR_FILENO;
	return NULL;
}

static bool has_only_uncore_events(const struct evlist *evlist)
{
	bool any = false;

	vector__for_each (evsel, &evlist->events) {
		if (!(*evsel)->is_uncore && !(*evsel)->tool)
			return false;
		any |= (*evsel)->is_uncore;
	}
	return any;
}

static struct error *settle_events(struct stat_options *options, struct command *command)
{
	struct target *target = &options->events.target;
	struct evlist *evlist = &options->events.evlist;
	const bool has_workload = options->runs.run.workload.argv;
	const bool has_tasks = target->pids.count || target->tids.count || target->users.count;

	if (options->no_events && (evlist->events.count || options->detail))
		return error__usage("-n counts nothing, so it excludes -e and -d");
	if (options->each_cgroup.count && target->cgroups.count)
		return error__usage("-G and --for-each-cgroup exclude each other");
	if (has_tasks && (target->cgroups.count || options->each_cgroup.count))
		return error__hint(
			error__usage("the kernel counts for threads or for a cgroup, so -p, -t and "
				     "-u cannot be narrowed to one"),
			"count the cgroup alone, or sample with 'perf record -u USER -G CGROUP'");
	if (has_tasks && target->cpu_list)
		log__warn(&command->log, "-C is ignored: threads are counted wherever they run");
	if (has_tasks)
		target->cpu_list = NULL;
	else
		target->all_cpus |= !has_workload || target->cpu_list || target->cgroups.count ||
				    options->each_cgroup.count || has_only_uncore_events(evlist);
	if (!evlist->events.count && !options->no_events)
		TRY(stat_presets__add_default(evlist, target->all_cpus && !has_tasks &&
							      !options->per[AGGREGATE_THREAD]));
	TRY(stat_presets__add_detail(evlist, options->detail));
	TRY(target_options__resolve(&options->events, command, has_workload));
	if (options->each_cgroup.count)
		TRY(stat_presets__repeat_for_cgroups(evlist, &options->each_cgroup));
	evlist__add_slots(evlist);
	if (target->kind != TARGET_CPUS || options->per[AGGREGATE_THREAD])
		evlist__cover_all_cores(evlist);
	return NULL;
}

static struct error *choose_aggregation(struct stat_options *options)
{
	struct stat_runs *runs = &options->runs;
	const char *level = options->cache;

	if (level && *level &&
	    (!strchr("lL", level[0]) || level[1] < '1' || level[1] > '4' || level[2]))
		return error__usage("--per-cache takes a level from L1 to L4, not '%s'", level);
	runs->cache_level = level && *level ? level[1] - '0' : 0;
	for (size_t mode = 0; mode < ARRAY_SIZE(options->per); mode++) {
		if (options->per[mode] && runs->aggregation != AGGREGATE_ALL)
			return error__usage("choose one of -A and the --per- options");
		if (options->per[mode])
			runs->aggregation = mode;
	}
	return NULL;
}

static struct error *settle_aggregation(struct stat_options *options)
{
	struct stat_runs *runs = &options->runs;
	const struct target *target = &options->events.target;

	TRY(choose_aggregation(options));
	if (runs->aggregation == AGGREGATE_THREAD) {
		if (target->kind == TARGET_WORKLOAD || target->cpu_list || target->cgroups.count ||
		    options->each_cgroup.count)
			return error__usage("--per-thread needs -p, -t, -u or a plain -a");
		runs->output.printer.hide_zeroes = target->kind != TARGET_TASKS;
	} else if (runs->aggregation == AGGREGATE_USER) {
		if (target->kind != TARGET_USERS)
			return error__usage("--per-user needs -u, as in '-u alice,bob'");
	} else if (runs->aggregation != AGGREGATE_ALL && target->kind != TARGET_CPUS) {
		return error__usage(
			"counts by CPU, core, cache, cluster, die, socket or node need -a or -C");
	}
	return NULL;
}

static struct error *parse(struct stat_options *options, struct command *command, int *argc,
			   char ***argv)
{
	target_options__add(&options->events, command);
	add_counting_options(options, command);
	add_output_options(options, command);
	command->options.stop_at_word = true;
	return command__parse(command, "[record | report] [<options>] [--] [<command> [<args>]]",
			      argc, argv);
}

/* After the word "record", -o names the recording. */
static struct error *parse_recording(struct stat_options *options, struct command *command,
				     int *argc, char ***argv)
{
	struct stat_runs *runs = &options->runs;
	const char *text_path = STEAL(runs->output.path);
	struct stat status;

	TRY(parse(options, command, argc, argv));

	const bool is_piped = fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);

	runs->recording_path = runs->output.path ?: is_piped ? "-" : "perf.data";
	runs->output.path = text_path;
	runs->run.workload.stdout_to_stderr = strcmp(runs->recording_path, "-") == 0;
	command->log.quiet |= runs->run.workload.stdout_to_stderr;
	if (runs->repeat != 1 || options->no_events || options->per[AGGREGATE_THREAD] ||
	    options->per[AGGREGATE_USER] || options->each_cgroup.count ||
	    options->events.target.cgroups.count)
		return error__hint(error__usage("'perf stat record' takes none of -r, -n, -G, "
						"--for-each-cgroup, --per-thread and --per-user"),
				   "keep such counts with 'perf stat -j -o FILE'");
	return NULL;
}

static struct error *report(struct stat_options *options, struct command *command, int argc,
			    char **argv)
{
	CLEANUP(read_options__deinit) struct read_options input = {};

	read_options__add_input(&input, command);
	add_output_options(options, command);
	options__refuse(&command->options,
			"--per-cache --per-cluster --per-thread --per-user --percore-show-thread "
			"--no-merge --hybrid-merge --table --summary --no-csv-summary "
			"-I --interval-print -e --event",
			"it applies only while counting");
	TRY(command__parse_all(command, "report [<options>]", argc, argv));
	TRY(read_options__check_one(&input));
	TRY(settle_output(options));
	TRY(choose_aggregation(options));
	read_options__path(&input);
	return stat_runs__replay(&options->runs, input.session.reader, command);
}

struct error *cmd_stat(struct command *command, int argc, char **argv)
{
	CLEANUP(stat_options__deinit)
	struct stat_options options = { .runs.repeat = 1, .big_numbers = true };
	struct run_settings *run = &options.runs.run;

	TRY(parse(&options, command, &argc, &argv));
	if (argc && strcmp(argv[0], "report") == 0)
		return report(&options, command, argc, argv);
	if (argc && strcmp(argv[0], "record") == 0)
		TRY(parse_recording(&options, command, &argc, &argv));
	run->workload.argv = argc ? argv : NULL;
	run->evlist = &options.events.evlist;
	run->target = &options.events.target;
	TRY(settle_timing(&options));
	TRY(settle_output(&options));
	TRY(settle_events(&options, command));
	TRY(settle_aggregation(&options));
	return stat_runs__run(&options.runs, command);
}
