#include "ui/stdio/sched/sched_latency.h"

#include "ui/stdio/sched/sched_text.h"

#include <inttypes.h>

/* Upstream's widths. */
enum {
	LABEL_WIDTH = 22,
	HEADER_RULE = 117,
	UPPER_TOTAL_RULE = 91,
	LOWER_TOTAL_RULE = 29,
	PERCENTILE_WIDTH = 18
};

static const unsigned int percentiles[] = { 50, 95, 99 };

static double milliseconds(uint64_t nanoseconds)
{
	return (double)nanoseconds / NSEC_PER_MSEC;
}

static char *label_of(const struct latency_options *options, const struct latency_row *row)
{
	if (row->tasks == 1 && !options->by)
		return xasprintf("%s:%d ", row->label->text, row->task->tid);
	return xasprintf("%s:(%" PRIu32 ") ", row->label->text, row->tasks);
}

static void print_rule(struct output *out, int length)
{
	output__char(out, ' ');
	output__repeat(out, '-', length);
	output__char(out, '\n');
}

static void print_header(const struct latency_options *options, int label_width, struct output *out)
{
	const size_t extra_columns = options->percentiles ? ARRAY_SIZE(percentiles) : 0;
	const int rule = label_width + HEADER_RULE + (int)extra_columns * PERCENTILE_WIDTH +
			 (extra_columns > 0);

	output__char(out, '\n');
	print_rule(out, rule);
	output__printf(out,
		       "  %-*s|   Runtime ms  |  Count   | Avg delay ms    | Max delay ms    "
		       "| Max delay start           | Max delay end          %s|",
		       label_width, options->by ? options->by->heading : "Task",
		       extra_columns ? " " : "");
	for (size_t i = 0; i < extra_columns; i++)
		output__printf(out, " p%u delay ms    |", percentiles[i]);
	output__char(out, '\n');
	print_rule(out, rule);
}

static void print_row(const struct latency_options *options, const struct latency_row *row,
		      int label_width, struct output *out)
{
	AUTO_FREE char *label = label_of(options, row);

	output__printf(out,
		       "  %-*s|%11.3f ms |%9" PRIu64 " | avg:%8.3f ms | max:%8.3f ms | max start: ",
		       label_width, label, milliseconds(row->runtime), row->count,
		       milliseconds(latency_row__average(row)), milliseconds(row->maximum));
	print_timestamp(out, row->maximum_end - row->maximum, 12);
	output__text(out, " s | max end: ");
	print_timestamp(out, row->maximum_end, 12);
	output__text(out, " s");
	for (size_t i = 0; options->percentiles && i < ARRAY_SIZE(percentiles); i++)
		output__printf(out, " | p%u:%8.3f ms", percentiles[i],
			       milliseconds(latency_row__percentile(row, percentiles[i])));
	if (row->throttled)
		output__printf(out, " (throttled: %.3f ms, %.0f%% of its delay)",
			       milliseconds(row->throttled),
			       100.0 * (double)row->throttled / (double)MAX(row->total, 1U));
	if (row->broken)
		output__printf(out, " (%" PRIu64 " left out: events missing)", row->broken);
	output__char(out, '\n');
}

/* Paths and user names are not bounded as comms are. */
static int measure_labels(const struct sched_latency *latency)
{
	size_t width = LABEL_WIDTH;

	vector__for_each (row, &latency->rows) {
		AUTO_FREE char *label = label_of(latency->options, row);

		if (latency->options->by)
			width = MAX(width, strlen(label));
	}
	return (int)width;
}

void sched_latency__print(const struct sched_latency *latency, struct output *out)
{
	const int label_width = measure_labels(latency);
	uint64_t runtime = 0, count = 0;

	print_header(latency->options, label_width, out);
	vector__for_each (row, &latency->rows) {
		print_row(latency->options, row, label_width, out);
		runtime += row->runtime;
		count += row->count;
	}
	print_rule(out, label_width + UPPER_TOTAL_RULE);
	output__printf(out, "  %-*s|%11.3f ms |%9" PRIu64 " |\n", label_width,
		       "TOTAL:", milliseconds(runtime), count);
	print_rule(out, label_width + LOWER_TOTAL_RULE);
	output__char(out, '\n');
}
