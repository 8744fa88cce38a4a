#include "ui/stdio/stat/stat_line.h"

#include "util/base/json.h"
#include <inttypes.h>
#include <math.h>

enum {
	TIME_WIDTH = 16,
	VALUE_WIDTH = 18,
	NAME_WIDTH = 32,
	METRIC_WIDTH = 38,
	METRIC_UNIT_WIDTH = 26,
	SECOND_METRIC_INDENT = 49,
	COMM_WIDTH = 16,
	COLUMN_WIDTH = 20,
};

static const struct place_style {
	const char *key; /* in JSON */
	const char *heading;
	int label_width; /* 0 unless the unit is a set of CPUs, whose number is shown */
} place_styles[] = {
	[AGGREGATE_ALL] = { NULL, "" },
	[AGGREGATE_CPU] = { "cpu", "cpu    " },
	[AGGREGATE_CORE] = { "core", "core               cpus ", 18 },
	[AGGREGATE_CACHE] = { "cache", "cache                  cpus ", 22 },
	[AGGREGATE_CLUSTER] = { "cluster", "cluster              cpus ", 20 },
	[AGGREGATE_DIE] = { "die", "die          cpus ", 12 },
	[AGGREGATE_SOCKET] = { "socket", "socket cpus ", 6 },
	[AGGREGATE_NODE] = { "node", "node   cpus ", 6 },
	[AGGREGATE_THREAD] = { "thread", "            comm-pid     " },
	[AGGREGATE_USER] = { "user", "user             " },
};

static char *format_value(const struct stat_line *line, const struct stat_style *style)
{
	const struct evsel *evsel = line->row->evsel;
	const double scale = evsel__shown_scale(evsel);
	const int decimals = style->format == STAT_JSON ? 6 : floor(scale) != scale ? 2 : 0;

	if (!count__was_counted(&line->count))
		return xstrdup(evsel->unsupported && !line->count.sources ? "<not supported>"
									  : "<not counted>");
	return xasprintf(style->group_digits ? "%'.*f" : "%.*f", decimals,
			 line->count.value * scale);
}

static char *format_place(const struct stat_line *line, const struct stat_style *style)
{
	if (style->aggregation == AGGREGATE_THREAD)
		return xasprintf("%s-%d", line->where->label, line->where->id);
	if (style->aggregation == AGGREGATE_CPU && !line->is_of_core)
		return xasprintf("%s%d", style->format == STAT_JSON ? "" : "CPU", line->where->id);
	return xstrdup(line->where->label);
}

static int metric_decimals(const struct metric *metric)
{
	return metric->style == METRIC_RATE ? 3 : 2;
}

static void print_padded(struct output *out, const char *text, int width)
{
	SCRATCH(escaped);

	output__escaped(&escaped, text);
	output__padded(out, output__string(&escaped), escaped.length, width);
}

static void print_table_place(const struct stat_line *line, const struct stat_style *style,
			      struct output *out)
{
	const struct aggregation_unit *where = line->where;
	const int label_width = place_styles[style->aggregation].label_width;

	if (style->time)
		output__printf(out, "%*s ", TIME_WIDTH, style->time);
	if (label_width) {
		output__printf(out, "%-*s %4u ", label_width, where->label, line->count.sources);
	} else if (line->is_of_core) {
		output__printf(out, "%s ", where->label);
	} else if (style->aggregation == AGGREGATE_CPU) {
		output__printf(out, "CPU%-4d", where->id);
	} else if (style->aggregation == AGGREGATE_THREAD) {
		print_padded(out, where->label, COMM_WIDTH);
		output__printf(out, "-%-7d ", where->id);
	} else if (style->aggregation == AGGREGATE_USER) {
		print_padded(out, where->label, -COMM_WIDTH);
		output__char(out, ' ');
	}
}

/* The percentages are all of misses and stalls. */
static const char *metric_color(const struct metric *metric)
{
	if (metric->style != METRIC_PERCENT || metric->value < 5)
		return NULL;
	return metric->value < 10 ? COLOR_YELLOW : metric->value < 20 ? COLOR_MAGENTA : COLOR_RED;
}

static void print_table_metric(const struct metric *metric, struct output *out)
{
	static const char *const formats[] = {
		[METRIC_RATE] = "%8.3f",
		[METRIC_RATIO] = "%7.2f ",
		[METRIC_PERCENT] = "%7.2f%%",
	};
	const char *color = metric_color(metric);

	output__text(out, " # ");
	output__color(out, color ? color : "");
	output__printf(out, formats[metric->style], metric->value);
	output__color(out, color ? COLOR_RESET : "");
	output__printf(out, " %-*s", METRIC_UNIT_WIDTH, metric->unit);
}

static void print_table(const struct stat_line *line, const struct stat_style *style,
			struct output *out)
{
	const struct evsel *evsel = line->row->evsel;
	AUTO_FREE char *value = format_value(line, style);

	print_table_place(line, style, out);
	output__printf(out, "%*s ", VALUE_WIDTH, value);
	print_padded(out, evsel__shown_unit(evsel), -style->unit_width - 1);
	print_padded(out, count_row__name(line->row), -NAME_WIDTH);
	if (style->cgroup_width) {
		output__char(out, ' ');
		print_padded(out, evsel->cgroup ? evsel->cgroup : "", -style->cgroup_width);
	}
	if (!line->metric_count)
		output__repeat(out, ' ', METRIC_WIDTH);
	for (size_t i = 0; i < line->metric_count; i++) {
		if (i) {
			output__char(out, '\n');
			print_table_place(line, style, out);
			output__repeat(out, ' ', SECOND_METRIC_INDENT);
		}
		print_table_metric(&line->metrics[i], out);
	}
	if (style->show_spread && line->count.spread > 0)
		output__printf(out, "  ( +-%6.2f%% )", line->count.spread);
	if (line->count.running < line->count.enabled)
		output__printf(out, "  (%.2f%%)", count__percent_running(&line->count));
	output__char(out, '\n');
}

/* With its separator. Text that would split the field is quoted, as RFC 4180 has it. */
static void print_csv_field(const char *text, const struct stat_style *style, struct output *out)
{
	SCRATCH(escaped);

	output__escaped(&escaped, text);

	const char *safe = output__string(&escaped);
	const bool quoted = strstr(safe, style->separator) || strchr(safe, '"');

	output__repeat(out, '"', quoted);
	for (; *safe; safe++)
		output__repeat(out, *safe, *safe == '"' ? 2 : 1);
	output__repeat(out, '"', quoted);
	output__text(out, style->separator);
}

static void print_csv_place(const struct stat_line *line, const struct stat_style *style,
			    struct output *out)
{
	AUTO_FREE char *place = format_place(line, style);

	if (style->time)
		output__printf(out, "%s%s", style->time, style->separator);
	if (style->aggregation != AGGREGATE_ALL)
		print_csv_field(place, style, out);
	if (place_styles[style->aggregation].label_width)
		output__printf(out, "%u%s", line->count.sources, style->separator);
}

static void print_csv(const struct stat_line *line, const struct stat_style *style,
		      struct output *out)
{
	enum { COUNT_COLUMNS = 5 };
	const struct evsel *evsel = line->row->evsel;
	const char *separator = style->separator;
	AUTO_FREE char *value = format_value(line, style);

	print_csv_place(line, style, out);
	output__printf(out, "%s%s", value, separator);
	print_csv_field(evsel__shown_unit(evsel), style, out);
	print_csv_field(count_row__name(line->row), style, out);
	if (style->cgroup_width)
		print_csv_field(evsel->cgroup ? evsel->cgroup : "", style, out);
	if (style->show_spread)
		output__printf(out, "%.2f%%%s", line->count.spread, separator);
	output__printf(out, "%" PRIu64 "%s%.2f%s", line->count.running, separator,
		       count__percent_running(&line->count), separator);
	if (!line->metric_count)
		output__printf(out, "%s\n", separator);
	for (size_t i = 0; i < line->metric_count; i++) {
		const struct metric *metric = &line->metrics[i];
		const int skipped = COUNT_COLUMNS + !!style->cgroup_width + style->show_spread;

		if (i)
			print_csv_place(line, style, out);
		for (int column = 0; i && column < skipped; column++)
			output__text(out, separator);
		output__printf(out, "%.*f%s%s\n", metric_decimals(metric), metric->value, separator,
			       metric->unit);
	}
}

static struct json begin_json(const struct stat_line *line, const struct stat_style *style,
			      struct output *out)
{
	const struct place_style *place_style = &place_styles[style->aggregation];
	AUTO_FREE char *place = format_place(line, style);
	struct json json = { out, " : ", ", " };

	json__open(&json, NULL, '{');
	if (style->time)
		output__text(json__value(&json, "interval"), style->time);
	if (place_style->key)
		json__text(&json, line->is_of_core ? "core" : place_style->key, place);
	if (place_style->label_width)
		json__unsigned(&json, "aggregate-number", line->count.sources);
	return json;
}

static void print_json(const struct stat_line *line, const struct stat_style *style,
		       struct output *out)
{
	const struct evsel *evsel = line->row->evsel;
	AUTO_FREE char *value = format_value(line, style);
	struct json json = begin_json(line, style, out);

	/* Not escaped: scripts look for the text "<not counted>". */
	output__printf(json__value(&json, "counter-value"), "\"%s\"", value);
	json__text(&json, "unit", evsel__shown_unit(evsel));
	json__text(&json, "event", count_row__name(line->row));
	if (style->cgroup_width)
		json__text(&json, "cgroup", evsel->cgroup ? evsel->cgroup : "");
	if (style->show_spread)
		output__printf(json__value(&json, "variance"), "%.2f", line->count.spread);
	json__unsigned(&json, "event-runtime", line->count.running);
	output__printf(json__value(&json, "pcnt-running"), "%.2f",
		       count__percent_running(&line->count));
	for (size_t i = 0; i < MAX(line->metric_count, 1U); i++) {
		const struct metric metric =
			line->metric_count ? line->metrics[i] : (struct metric){ .unit = "" };

		if (i)
			json = begin_json(line, style, out);
		output__printf(json__value(&json, "metric-value"), "\"%f\"", metric.value);
		json__text(&json, "metric-unit", metric.unit);
		output__text(out, "}\n");
	}
}

void stat_line__print(const struct stat_line *line, const struct stat_style *style,
		      struct output *out)
{
	if (style->format == STAT_TABLE)
		print_table(line, style, out);
	else if (style->format == STAT_CSV)
		print_csv(line, style, out);
	else
		print_json(line, style, out);
}

void stat_line__print_heading(const struct stat_style *style, struct output *out)
{
	output__printf(out, "#%*s %s%*s %*s events\n", TIME_WIDTH - 1, "time",
		       place_styles[style->aggregation].heading, VALUE_WIDTH, "counts",
		       style->unit_width, "unit");
}

static int column_width(const struct metric_column *column)
{
	return MAX((int)strlen(column->heading) + 1, COLUMN_WIDTH);
}

void metric_columns__print_heading(const struct metric_columns *columns,
				   const struct stat_style *style, struct output *out)
{
	const struct place_style *place = &place_styles[style->aggregation];

	if (style->format == STAT_JSON)
		return;
	if (style->format == STAT_TABLE && style->time)
		output__printf(out, "#%*s %s", TIME_WIDTH - 1, "time", place->heading);
	else if (style->format == STAT_TABLE)
		output__repeat(out, ' ', (int64_t)strlen(place->heading));
	if (style->format == STAT_CSV && style->time)
		print_csv_field("time", style, out);
	if (style->format == STAT_CSV && place->key)
		print_csv_field(place->key, style, out);
	if (style->format == STAT_CSV && place->label_width)
		print_csv_field("cpus", style, out);
	vector__for_each (column, columns) {
		if (style->format == STAT_CSV)
			print_csv_field(column->heading, style, out);
		else
			print_padded(out, column->heading, column_width(column) + 1);
	}
	output__char(out, '\n');
}

void metric_columns__print(const struct metric_columns *columns, const struct stat_line *line,
			   const struct stat_style *style, struct output *out)
{
	struct json json = {};
	bool has_any = false;

	if (style->format == STAT_TABLE)
		print_table_place(line, style, out);
	else if (style->format == STAT_CSV)
		print_csv_place(line, style, out);
	else
		json = begin_json(line, style, out);
	vector__for_each (column, columns) {
		const struct metric *metric = &column->metric;
		AUTO_FREE char *value =
			metric->unit ? xasprintf("%.*f", metric_decimals(metric), metric->value)
				     : xstrdup("");

		if (style->format == STAT_TABLE)
			print_padded(out, value, column_width(column) + 1);
		else if (style->format == STAT_CSV)
			print_csv_field(value, style, out);
		else if (*value)
			json__text(&json, column->heading, value);
		has_any |= *value;
	}
	if (style->format == STAT_JSON && !has_any)
		json__text(&json, "metric-value", "none");
	output__text(out, style->format == STAT_JSON ? "}\n" : "\n");
}
