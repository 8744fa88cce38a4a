#include "ui/stdio/stat/stat.h"

#include "ui/stdio/units.h"
#include "util/system/users.h"

#include <locale.h>
#include <math.h>

enum { INTERVALS_PER_HEADING = 25, UNIT_WIDTH = 4, CGROUP_WIDTH = 16, SECONDS_WIDTH = 18 };

static void print_ids(const char *what, const struct u32_vector *ids, struct output *out)
{
	output__printf(out, "%s id '", what);
	print_id_list(ids, out);
	output__char(out, '\'');
}

char *stat_printer__describe(const struct target *target, char *const *argv)
{
	SCRATCH(text);
	AUTO_FREE char *users = users__describe(&target->uids);

	if (target->kind == TARGET_USERS)
		return xasprintf("user '%s'", users);
	if (target->kind == TARGET_CPUS && target->cpu_list)
		return xasprintf("'CPU(s) %s'", target->cpu_list);
	if (target->kind == TARGET_CPUS)
		return xstrdup("'system wide'");
	if (target->pids.count) {
		print_ids("process", &target->pids, &text);
	} else if (target->tids.count) {
		print_ids("thread", &target->tids, &text);
	} else {
		for (char *const *word = argv; *word; word++)
			output__printf(&text, "%c%s", word == argv ? '\'' : ' ', *word);
		output__char(&text, '\'');
	}
	return xstrdup(output__string(&text));
}

/* Only the table is for people. Returns what leave_locale() takes. */
static locale_t enter_locale(const struct stat_printer *printer)
{
	const locale_t locale =
		printer->format == STAT_TABLE ? newlocale(LC_NUMERIC_MASK, "", NULL) : NULL;

	uselocale(locale);
	return locale;
}

static void leave_locale(const locale_t *locale)
{
	uselocale(LC_GLOBAL_LOCALE);
	if (*locale)
		freelocale(*locale);
}

static struct stat_style make_style(const struct stat_printer *printer, const struct counts *counts)
{
	struct stat_style style = {
		printer->format,
		printer->separator,
		printer->aggregation->mode,
		.group_digits = !printer->no_big_numbers,
		.unit_width = UNIT_WIDTH,
	};

	vector__for_each (row, &counts->layout->rows) {
		const char *cgroup = row->evsel->cgroup;

		style.unit_width =
			MAX(style.unit_width, (int)strlen(evsel__shown_unit(row->evsel)));
		if (cgroup)
			style.cgroup_width =
				MAX(style.cgroup_width, MAX((int)strlen(cgroup), CGROUP_WIDTH));
	}
	return style;
}

static bool is_shown(const struct stat_printer *printer, const struct stat_line *line)
{
	if (printer->hide_zeroes)
		return line->count.value > 0;
	return line->count.sources || line->row->evsel->unsupported ||
	       printer->aggregation->mode == AGGREGATE_ALL ||
	       (printer->aggregation->mode == AGGREGATE_USER && !line->row->evsel->tool);
}

/* Returns whether the line is shown: unless each CPU is to be, only the core's first is. */
static bool sum_over_core(const struct stat_printer *printer, const struct counts *counts,
			  size_t row, struct stat_line *line)
{
	const struct aggregation_unit *units = printer->aggregation->units.items;

	line->is_of_core = !printer->repeats_cores;
	for (size_t unit = 0; unit < printer->aggregation->units.count; unit++) {
		const struct count count = counts__get(counts, unit, row);

		if (&units[unit] == line->where ||
		    strcmp(units[unit].label, line->where->label) != 0)
			continue;
		if (&units[unit] < line->where && line->is_of_core)
			return false;
		line->count.value += count.value;
		line->count.enabled += count.enabled;
		line->count.running += count.running;
	}
	return true;
}

/* NULL for an event that has no such metric. To be freed. */
static char *name_column(const struct metrics *metrics, const struct count_row *row)
{
	const char *unit = metrics__unit(metrics, row->evsel), *cgroup = row->evsel->cgroup;
	const bool is_named = unit && (text__after(unit, "of all") || row->evsel->is_hybrid);

	return unit ? xasprintf("%s%s%s%s%s", is_named ? count_row__name(row) : "",
				is_named ? " " : "", unit, cgroup ? " " : "", cgroup ?: "")
		    : NULL;
}

static void print_metrics(const struct stat_printer *printer, const struct counts *counts,
			  const struct stat_style *style, bool has_heading, struct output *out)
{
	CLEANUP(text_list__deinit) struct text_list headings = {};
	AUTO_VECTOR struct metric_columns columns = {};
	CLEANUP(metrics__deinit) struct metrics metrics;

	metrics__init(&metrics, counts->layout);
	vector__for_each (row, &counts->layout->rows) {
		vector__push(&headings, name_column(&metrics, row));
		if (*vector__last(&headings))
			vector__push(&columns, (struct metric_column){ *vector__last(&headings) });
	}
	if (has_heading)
		metric_columns__print_heading(&columns, style, out);
	for (size_t unit = 0; unit < printer->aggregation->units.count; unit++) {
		const struct stat_line line = { &printer->aggregation->units.items[unit],
						.count = counts__get(counts, unit, 0) };

		for (size_t row = 0, column = 0; row < headings.count; row++) {
			struct metric derived[MOST_METRICS] = {};

			if (!headings.items[row])
				continue;
			metrics__derive(&metrics, counts, unit, row, derived);
			columns.items[column++].metric = derived[0];
		}
		metric_columns__print(&columns, &line, style, out);
	}
}

/* Single CPUs and threads are compared event by event; cores and sockets get a block each. */
static void print_counts(const struct stat_printer *printer, const struct counts *counts,
			 const struct stat_style *style, struct output *out)
{
	const struct aggregation *aggregation = printer->aggregation;
	const size_t units = aggregation->units.count;
	const size_t rows = counts->layout->rows.count;
	const bool by_event =
		aggregation->mode == AGGREGATE_CPU || aggregation->mode == AGGREGATE_THREAD;
	CLEANUP(metrics__deinit) struct metrics metrics;

	metrics__init(&metrics, counts->layout);
	for (size_t i = 0; i < units * rows; i++) {
		const size_t unit = by_event ? i % units : i / rows;
		const size_t row = by_event ? i / units : i % rows;
		struct stat_line line = { &aggregation->units.items[unit],
					  &counts->layout->rows.items[row],
					  counts__get(counts, unit, row) };

		if (!is_shown(printer, &line))
			continue;
		if (line.row->evsel->shares_core && aggregation->mode == AGGREGATE_CPU &&
		    !sum_over_core(printer, counts, row, &line))
			continue;
		line.metric_count = metrics__derive(&metrics, counts, unit, row, line.metrics);
		stat_line__print(&line, style, out);
	}
}

void stat_printer__interval(struct stat_printer *printer, const struct counts *counts,
			    uint64_t time, struct output *out)
{
	CLEANUP(leave_locale) const locale_t locale __attribute__((unused)) = enter_locale(printer);
	SCRATCH(seconds);
	struct stat_style style = make_style(printer, counts);

	output__seconds(&seconds, time, 0, 9);
	style.time = output__string(&seconds);
	if (printer->format == STAT_TABLE && printer->clear_screen)
		output__text(out, CLEAR_SCREEN);

	const bool has_heading =
		printer->format != STAT_TABLE
			? !printer->intervals
			: printer->clear_screen || printer->intervals % INTERVALS_PER_HEADING == 0;

	printer->intervals++;
	if (printer->metrics_only) {
		print_metrics(printer, counts, &style, has_heading, out);
		return;
	}
	if (printer->format == STAT_TABLE && has_heading)
		stat_line__print_heading(&style, out);
	print_counts(printer, counts, &style, out);
}

static void print_seconds(uint64_t nanoseconds, const char *what, struct output *out)
{
	output__printf(out, "%*.9f seconds %s\n", SECONDS_WIDTH, (double)nanoseconds / NSEC_PER_SEC,
		       what);
}

static void print_runs(const struct repeats *series, int decimals, struct output *out)
{
	enum { PERCENT_PER_MARK = 5, MOST_MARKS = 40 };
	const double mean = series->elapsed.mean / NSEC_PER_SEC;
	const int indent = SECONDS_WIDTH - snprintf(NULL, 0, "%.*f", decimals, mean);

	output__printf(out, "%*s# Table of individual measurements:\n", indent, "");
	vector__for_each (time, &series->times) {
		const double seconds = (double)*time / NSEC_PER_SEC;
		const int marks = 1 + 100 * fabs(seconds - mean) / mean / PERCENT_PER_MARK;

		output__printf(out, "%*.*f (%+.*f) ", SECONDS_WIDTH, decimals, seconds, decimals,
			       seconds - mean);
		output__repeat(out, '#', MIN(marks, MOST_MARKS));
		output__char(out, '\n');
	}
	output__printf(out, "\n%*s# Final result:\n", indent, "");
}

/* With as many decimals as give the error three digits. */
static void print_mean_time(const struct stat_printer *printer, const struct repeats *series,
			    struct output *out)
{
	const double error = spread__error(&series->elapsed) / NSEC_PER_SEC;
	const int decimals = error > 0 ? fmin(fmax(ceil(-log10(error)), 0) + 2, 9) : 9;

	if (printer->list_runs)
		print_runs(series, decimals, out);
	output__printf(out, "%*.*f +- %.*f seconds time elapsed  ( +-%6.2f%% )\n", SECONDS_WIDTH,
		       decimals, series->elapsed.mean / NSEC_PER_SEC, decimals, error,
		       spread__percent(&series->elapsed));
}

static void print_times(const struct stat_printer *printer, const struct repeats *series,
			const struct cpu_times *usage, struct output *out)
{
	if (series->sum.layout->rows.count)
		output__char(out, '\n');
	if (series->times.count > 1) {
		print_mean_time(printer, series, out);
	} else {
		print_seconds(series->sum.elapsed, "time elapsed", out);
		if (usage) {
			output__char(out, '\n');
			print_seconds(usage->user, "user", out);
			print_seconds(usage->system, "sys", out);
			output__char(out, '\n');
		}
	}
	output__char(out, '\n');
}

void stat_printer__result(const struct stat_printer *printer, const struct repeats *series,
			  const struct cpu_times *usage, struct output *out)
{
	CLEANUP(leave_locale) const locale_t locale __attribute__((unused)) = enter_locale(printer);
	CLEANUP(counts__deinit) struct counts mean = { series->sum.layout };
	struct stat_style style = make_style(printer, &mean);

	repeats__average(series, &mean);
	style.show_spread = series->times.count > 1;
	if (printer->format == STAT_CSV && printer->label_summary)
		style.time = "summary";
	if (printer->format == STAT_TABLE && !printer->intervals) {
		output__text(out, "\n Performance counter stats for ");
		output__escaped(out, printer->subject);
		if (style.show_spread)
			output__printf(out, " (%zu runs)", series->times.count);
		output__text(out, ":\n\n");
	}
	if (printer->metrics_only)
		print_metrics(printer, &mean, &style, !printer->intervals, out);
	else
		print_counts(printer, &mean, &style, out);
	if (printer->format == STAT_TABLE)
		print_times(printer, series, usage, out);
}
