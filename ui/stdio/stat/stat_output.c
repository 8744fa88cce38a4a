#include "ui/stdio/stat/stat_output.h"

#include "util/data/generic_event.h"
#include "util/system/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>

/* An earlier file is kept until there is something to replace it with. False if -q forbids it. */
static bool start_writing(struct stat_output *output)
{
	if (output->path && !output->has_written) {
		const time_t now = time(NULL);
		char date[32];

		/* EINVAL is what a pipe or a device answers. */
		if (!output->append && ftruncate(output->out.fd, 0) < 0 && errno != EINVAL)
			output->out.write_error = errno;
		if (output->printer.format != STAT_JSON)
			output__printf(&output->out, "# started on %s\n", ctime_r(&now, date));
	}
	output->has_written = true;
	return output->path || output->fd != STDERR_FILENO || !output->log->quiet;
}

static struct error *report_interval(struct interval_listener *listener,
				     const struct counts *counts, uint64_t time)
{
	struct stat_output *output = CONTAINER_OF(listener, struct stat_output, listener);

	if (start_writing(output))
		stat_printer__interval(&output->printer, counts, time, &output->out);
	return output__flush(&output->out);
}

struct error *stat_output__open(struct stat_output *output, const struct command *command, int *fd)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (output->append ? O_APPEND : 0);

	*fd = output->path ? open(output->path, flags, 0666)
			   : fcntl(output->fd, F_DUPFD_CLOEXEC, 0);
	if (*fd < 0 && output->path)
		return error__errno(errno, "cannot create '%s'", output->path);
	if (*fd < 0)
		return error__errno(errno, "cannot write to descriptor %d", output->fd);
	output__init(&output->out, *fd,
		     output->path		   ? output->path
		     : output->fd == STDERR_FILENO ? "standard error"
						   : "the descriptor of --log-fd");
	output->out.color = command__wants_color(command, *fd);
	output->log = &command->log;
	output->listener.report = report_interval;
	return NULL;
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

static bool has_metrics(const struct count_layout *layout)
{
	CLEANUP(metrics__deinit) struct metrics metrics;

	metrics__init(&metrics, layout);
	vector__for_each (row, &layout->rows) {
		if (!row->evsel->unsupported && metrics__unit(&metrics, row->evsel))
			return true;
	}
	return false;
}

struct error *stat_output__result(struct stat_output *output, const struct repeats *series,
				  const struct run_outcome *outcome, bool prints)
{
	if (prints && start_writing(output))
		stat_printer__result(&output->printer, series,
				     outcome->has_usage ? &outcome->usage : NULL, &output->out);
	TRY(output__flush(&output->out));
	if (output->printer.format == STAT_TABLE && output->printer.metrics_only &&
	    !has_metrics(series->sum.layout))
		log__hint(output->log, "--metric-only shows ratios of hardware events, such as "
				       "instructions to cycles, and none were counted");
	if (output->printer.format == STAT_TABLE && was_crowded_out(&series->sum))
		log__hint(output->log, "a group never got all of its counters: make it smaller%s",
			  kernel_setting("nmi_watchdog", 0)
				  ? ", or free one with 'sysctl kernel.nmi_watchdog=0'"
				  : "");
	return NULL;
}
