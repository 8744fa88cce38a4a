#include "ui/cli/stat_runs.h"

#include "ui/cli/interrupt.h"
#include "util/stat/count_reader.h"
#include "util/stat/count_writer.h"
#include "util/system/pmu.h"

static struct error *run_hook(const struct stat_runs *runs, const char *option, const char *script)
{
	char *const argv[] = { "/bin/sh", "-c", (char *)script, NULL };
	CLEANUP(workload__deinit) struct workload hook = {};

	if (!script)
		return NULL;
	TRY(workload__init(&hook,
			   &(struct workload_options){ argv, runs->run.workload.inheritance }));
	TRY(workload__release(&hook, &(struct evlist){}));
	workload__wait(&hook);
	if (workload__exit_status(&hook))
		return error__new("%s '%s' failed with status %d", option, script,
				  workload__exit_status(&hook));
	return NULL;
}

static struct error *run_once(struct stat_runs *runs, struct repeats *series,
			      struct run_outcome *outcome)
{
	CLEANUP(counts__deinit) struct counts counts = { series->sum.layout };

	TRY(run_hook(runs, "--pre", runs->pre));
	if (runs->sync)
		sync();
	TRY(stat_run(&runs->run, &counts, outcome));

	/* A run that was cut short would spoil the mean of whole ones. */
	if (!outcome->interrupted || !series->times.count)
		repeats__add(series, &counts);
	if (outcome->fatal_signal && !outcome->interrupted)
		log__note(runs->run.log, "%s: %s", runs->run.workload.argv[0],
			  strsignal(outcome->fatal_signal));
	return run_hook(runs, "--post", runs->post);
}

/* The runs that were completed are reported even if a later one fails. */
static struct error *run_series(struct stat_runs *runs, const struct count_layout *layout,
				struct run_outcome *outcome, int *exit_status)
{
	CLEANUP(repeats__deinit) struct repeats series = { { layout } };
	struct error *error = NULL;

	while (!error && !outcome->interrupted && series.times.count < MAX(runs->repeat, 1U)) {
		error = run_once(runs, &series, outcome);
		if (outcome->exit_status)
			*exit_status = outcome->exit_status;
	}
	return series.times.count
		       ? error__first(error,
				      stat_output__result(&runs->output, &series, outcome,
							  !runs->run.interval || runs->summary))
		       : error;
}

static struct error *run_all(struct stat_runs *runs, int *exit_status)
{
	struct run_settings *run = &runs->run;
	AUTO_FREE char *subject = stat_printer__describe(run->target, run->workload.argv);
	CLEANUP(aggregation__deinit) struct aggregation aggregation = {};
	CLEANUP(count_layout__deinit) struct count_layout layout = {};
	AUTO_VECTOR struct topology topology = {};
	struct run_outcome outcome = {};

	if (runs->aggregation != AGGREGATE_ALL)
		topology__read(&topology, &run->target->cpus, sysfs__root(), runs->cache_level);
	if (runs->aggregation == AGGREGATE_CACHE && !vector__last(&topology)->cache_level)
		return error__new("the kernel describes no such cache");
	aggregation__init(&aggregation, runs->aggregation, &run->target->cpus, &topology);
	if (runs->aggregation == AGGREGATE_USER)
		aggregation__add_users(&aggregation, &run->target->uids);
	count_layout__init(&layout, run->evlist,
			   !runs->no_merge && runs->aggregation != AGGREGATE_CPU,
			   runs->hybrid_merge);
	runs->output.printer.subject = subject;
	runs->output.printer.aggregation = run->aggregation = &aggregation;
	do {
		TRY(run_series(runs, &layout, &outcome, exit_status));
	} while (!runs->repeat && !outcome.interrupted);
	return NULL;
}

struct error *stat_runs__run(struct stat_runs *runs, struct command *command)
{
	CLEANUP(control__deinit) struct control control = {};
	struct inheritance inheritance;
	AUTO_CLOSE int signal_fd = -1;
	AUTO_CLOSE int output_fd = -1;
	CLEANUP(count_writer__deinit)
	struct count_writer writer = { { .path = runs->recording_path } };

	output_file__init(&writer.file, &writer.output);
	runs->run.writer = runs->recording_path ? &writer : NULL;
	inheritance__save(&inheritance);
	TRY(control__init(&control, runs->control));
	TRY(stat_output__open(&runs->output, command, &output_fd));

	struct error *error = interrupt__relay(&signal_fd);

	runs->run.listener = &runs->output.listener;
	runs->run.workload.inheritance = &inheritance;
	runs->run.control = &control;
	runs->run.signal_fd = signal_fd;
	runs->run.log = &command->log;
	if (!error)
		error = run_all(runs, &command->exit_status);
	output__deinit(&runs->output.out);
	return error;
}

static char *quote_command_line(const struct recording *recording)
{
	SCRATCH(text);

	vector__for_each (word, &recording->command_line)
		output__printf(&text, "%s%s", text.length ? " " : "", *word);
	return xasprintf("'%s'", output__string(&text));
}

static struct error *replay(struct stat_output *output, struct count_reader *counts)
{
	const struct recording *recording = reader__recording(counts->reader);
	AUTO_FREE char *subject = quote_command_line(recording);
	CLEANUP(counts__deinit) struct counts round = { &counts->layout };
	CLEANUP(repeats__deinit) struct repeats series = { { &counts->layout } };

	output->printer.subject = subject;
	output->printer.aggregation = &counts->aggregation;
	for (bool has_more = true; has_more;) {
		TRY(count_reader__next(counts, &round, &has_more));
		if (has_more && counts->has_intervals)
			TRY(output->listener.report(&output->listener, &round, counts->time));
		else if (has_more)
			repeats__add(&series, &round);
	}
	if (!counts->aggregation.units.count)
		return error__new("%s holds no counts", reader__name(counts->reader));
	if (recording->unfinished)
		log__warn(output->log, "%s is unfinished", reader__name(counts->reader));
	return stat_output__result(output, &series, &(struct run_outcome){}, series.times.count);
}

struct error *stat_runs__replay(struct stat_runs *runs, struct reader_options input,
				struct command *command)
{
	CLEANUP(count_reader__deinit) struct count_reader counts = { .mode = runs->aggregation };
	AUTO_CLOSE int output_fd = -1;

	input.file_order = true;
	TRY(reader__open(&input, &command->log, &counts.reader));
	TRY(count_reader__begin(&counts));
	TRY(stat_output__open(&runs->output, command, &output_fd));

	struct error *error = replay(&runs->output, &counts);

	output__deinit(&runs->output.out);
	return error;
}
