#include "ui/stdio/trace/trace_text.h"

#include <inttypes.h>

enum { NAME_WIDTH = 15, WIDEST_NAME = 60 };

static double milliseconds(uint64_t nanoseconds)
{
	return (double)nanoseconds / NSEC_PER_MSEC;
}

static void print_heading(int width, bool has_percentiles, struct output *out)
{
	output__printf(
		out,
		"   %-*s    calls  errors  total       min       avg       max       stddev%s\n",
		width, "syscall", has_percentiles ? "       p50       p99" : "");
	output__printf(
		out,
		"   %*s                   (msec)    (msec)    (msec)    (msec)        (%%)%s\n   ",
		width, "", has_percentiles ? "    (msec)    (msec)" : "");
	output__repeat(out, '-', width);
	output__printf(out,
		       " --------  ------ -------- --------- --------- ---------     ------%s\n",
		       has_percentiles ? " --------- ---------" : "");
}

static void print_row(const struct call_row *row, int width, bool has_percentiles,
		      struct output *out)
{
	const struct moments *all = &row->durations.all;

	output__printf(
		out, "   %-*s %8" PRIu64 " %6" PRIu64 " %9.3f %9.3f %9.3f %9.3f %9.2f%%", width,
		row->name->text, row->calls, row->errors, milliseconds(all->total),
		milliseconds(all->least), milliseconds(all->total) / (double)MAX(all->count, 1U),
		milliseconds(all->most), 100 * distribution__relative_error(&row->durations));
	if (has_percentiles)
		output__printf(out, " %9.3f %9.3f",
			       milliseconds(distribution__percentile(&row->durations, 50)),
			       milliseconds(distribution__percentile(&row->durations, 99)));
	output__char(out, '\n');
}

static void print_errors(const struct call_row *row, struct output *out)
{
	vector__for_each (error, &row->by_error) {
		if (error_number__name(error->key))
			output__printf(out, "\t\t\t\t%s: %" PRIu64 "\n",
				       error_number__name(error->key), error->count);
		else
			output__printf(out, "\t\t\t\t%u: %" PRIu64 "\n", error->key, error->count);
	}
}

void call_summary__print(const struct call_summary *summary, bool with_errors, struct output *out)
{
	uint64_t events = 0;
	int width = NAME_WIDTH;

	vector__for_each (group, &summary->groups) {
		events += group->events;
		vector__for_each (row, &group->rows)
			width = MAX(width, (int)MIN(row->name->length, (uint32_t)WIDEST_NAME));
	}
	output__text(out, "\n Summary of events:\n\n");
	vector__for_each (group, &summary->groups) {
		if (!group->events)
			continue;
		output__printf(out, " %s", group->label);
		if (group->id >= 0)
			output__printf(out, " (%" PRId64 ")", group->id);
		output__printf(out, ", %" PRIu64 " events, %.1f%%\n\n", group->events,
			       100.0 * (double)group->events / (double)events);
		print_heading(width, summary->has_percentiles, out);
		vector__for_each (row, &group->rows) {
			print_row(row, width, summary->has_percentiles, out);
			if (with_errors)
				print_errors(row, out);
		}
		output__text(out, "\n\n");
	}
}
