#include "ui/cli/stat_runs.h"

#include "ui/cli/interrupt.h"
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

static struct error *run_once(struct stat_runs *runs, struct series *series,
			      struct run_outcome *outcome)
{
	CLEANUP(counts__deinit) struct counts counts = { series->sum.layout };

	TRY(run_hook(runs, "--pre", runs->pre));
	if (runs->sync)
		sync();
	TRY(stat_run(&runs->run, &counts, outcome));

	/* A run that was cut short would spoil the mean of whole ones. */
	if (!outcome->interrupted || !series->times.count)
		series__add(series, &counts);
	if (outcome->fatal_signal && !outcome->interrupted)
		log__note(runs->run.log, "%s: %s", runs->run.workload.argv[0],
			  strsignal(outcome->fatal_signal));
	return run_hook(runs, "--post", runs->post);
}

/* The runs that were completed are reported even if a later one fails. */
static struct error *run_series(struct stat_runs *runs, const struct count_layout *layout,
				struct run_outcome *outcome, int *exit_status)
{
	CLEANUP(series__deinit) struct series series = { { layout } };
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
	CLEANUP(aggregation__deinit) struct aggregation aggregation;
	CLEANUP(count_layout__deinit) struct count_layout layout;
	struct run_outcome outcome = {};

	aggregation__init(&aggregation, runs->aggregation, &run->target->cpus, sysfs__root());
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
