#include "ui/stdio/stat/stat_session.h"

#include "ui/cli/interrupt.h"
#include "util/data/generic_event.h"
#include "util/system/permissions.h"
#include "util/system/pmu.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>

static struct error *open_output(struct stat_session *session, const struct command *command,
				 int *fd)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (session->append ? O_APPEND : 0);

	*fd = session->path ? open(session->path, flags, 0666)
			    : fcntl(session->fd, F_DUPFD_CLOEXEC, 0);
	if (*fd < 0 && session->path)
		return error__errno(errno, "cannot create '%s'", session->path);
	if (*fd < 0)
		return error__errno(errno, "cannot write to descriptor %d", session->fd);
	output__init(&session->out, *fd,
		     session->path		    ? session->path
		     : session->fd == STDERR_FILENO ? "standard error"
						    : "the descriptor of --log-fd");
	session->out.color = command__wants_color(command, *fd);
	return NULL;
}

/* An earlier file is kept until there is something to replace it with. False if -q forbids it. */
static bool start_writing(struct stat_session *session)
{
	if (session->path && !session->has_written) {
		const time_t now = time(NULL);
		char date[32];

		/* EINVAL is what a pipe or a device answers. */
		if (!session->append && ftruncate(session->out.fd, 0) < 0 && errno != EINVAL)
			session->out.write_error = errno;
		if (session->printer.format != STAT_JSON)
			output__printf(&session->out, "# started on %s\n", ctime_r(&now, date));
	}
	session->has_written = true;
	return session->path || session->fd != STDERR_FILENO || !session->run.log->quiet;
}

static struct error *report_interval(struct interval_listener *listener,
				     const struct counts *counts, uint64_t time)
{
	struct stat_session *session = CONTAINER_OF(listener, struct stat_session, listener);

	if (start_writing(session))
		stat_printer__interval(&session->printer, counts, time, &session->out);
	return output__flush(&session->out);
}

static bool was_crowded_out(const struct counts *counts)
{
	const struct count_layout *layout = counts->layout;

	for (size_t i = 0; i < counts->cells.count; i++) {
		const struct evsel *evsel = layout->rows.items[i % layout->rows.count].evsel;
		const struct count *count = &counts->cells.items[i];

		if (count->enabled && !count->running && evsel->leader->group_size > 1 &&
		    is_core_event_type(evsel->attr.type))
			return true;
	}
	return false;
}

static struct error *report_result(struct stat_session *session, const struct series *series,
				   const struct run_outcome *outcome)
{
	if ((!session->run.interval || session->summary) && start_writing(session))
		stat_printer__result(&session->printer, series,
				     outcome->has_usage ? &outcome->usage : NULL, &session->out);
	TRY(output__flush(&session->out));
	if (session->printer.format == STAT_TABLE && was_crowded_out(&series->sum))
		log__hint(session->run.log,
			  "a group never got all of its counters: make it smaller%s",
			  kernel_setting("nmi_watchdog", 0)
				  ? ", or free one with 'sysctl kernel.nmi_watchdog=0'"
				  : "");
	return NULL;
}

static struct error *run_hook(const struct stat_session *session, const char *option,
			      const char *script)
{
	char *const argv[] = { "/bin/sh", "-c", (char *)script, NULL };
	CLEANUP(workload__deinit) struct workload hook = {};

	if (!script)
		return NULL;
	TRY(workload__init(&hook,
			   &(struct workload_options){ argv, session->run.workload.inheritance }));
	TRY(workload__release(&hook));
	workload__wait(&hook);
	if (workload__exit_status(&hook))
		return error__new("%s '%s' failed with status %d", option, script,
				  workload__exit_status(&hook));
	return NULL;
}

static struct error *run_once(struct stat_session *session, struct series *series,
			      struct run_outcome *outcome)
{
	CLEANUP(counts__deinit) struct counts counts = { series->sum.layout };

	TRY(run_hook(session, "--pre", session->pre));
	if (session->sync)
		sync();
	TRY(stat_run(&session->run, &counts, outcome));

	/* A run that was cut short would spoil the mean of whole ones. */
	if (!outcome->interrupted || !series->times.count)
		series__add(series, &counts);
	if (outcome->fatal_signal && !outcome->interrupted)
		log__note(session->run.log, "%s: %s", session->run.workload.argv[0],
			  strsignal(outcome->fatal_signal));
	return run_hook(session, "--post", session->post);
}

/* The runs that were completed are reported even if a later one fails. */
static struct error *run_series(struct stat_session *session, const struct count_layout *layout,
				struct run_outcome *outcome, int *exit_status)
{
	CLEANUP(series__deinit) struct series series = { { layout } };
	struct error *error = NULL;

	while (!error && !outcome->interrupted && series.times.count < MAX(session->repeat, 1U)) {
		error = run_once(session, &series, outcome);
		if (outcome->exit_status)
			*exit_status = outcome->exit_status;
	}
	return series.times.count ? error__first(error, report_result(session, &series, outcome))
				  : error;
}

static struct error *run_all(struct stat_session *session, int *exit_status)
{
	struct run_settings *run = &session->run;
	AUTO_FREE char *subject = stat_printer__describe(run->target, run->workload.argv);
	CLEANUP(aggregation__deinit) struct aggregation aggregation;
	CLEANUP(count_layout__deinit) struct count_layout layout;
	struct run_outcome outcome = {};

	aggregation__init(&aggregation, session->aggregation, &run->target->cpus, sysfs__root());
	count_layout__init(&layout, run->evlist,
			   !session->no_merge && session->aggregation != AGGREGATE_CPU,
			   session->hybrid_merge);
	session->printer.subject = subject;
	session->printer.aggregation = run->aggregation = &aggregation;
	do {
		TRY(run_series(session, &layout, &outcome, exit_status));
	} while (!session->repeat && !outcome.interrupted);
	return NULL;
}

struct error *stat_session__run(struct stat_session *session, struct command *command)
{
	CLEANUP(control__deinit) struct control control = {};
	struct inheritance inheritance;
	AUTO_CLOSE int signal_fd = -1;
	AUTO_CLOSE int output_fd = -1;

	inheritance__save(&inheritance);
	TRY(control__init(&control, session->control));
	TRY(open_output(session, command, &output_fd));

	struct error *error = interrupt__relay(&signal_fd);

	session->listener.report = report_interval;
	session->run.listener = &session->listener;
	session->run.workload.inheritance = &inheritance;
	session->run.control = &control;
	session->run.signal_fd = signal_fd;
	session->run.log = &command->log;
	if (!error)
		error = run_all(session, &command->exit_status);
	output__deinit(&session->out);
	return error;
}
