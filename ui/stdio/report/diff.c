#include "ui/stdio/report/diff.h"

#include <inttypes.h>
#include <math.h>

enum figure {
	FIGURE_BASELINE,
	FIGURE_BASE_PERIOD,
	FIGURE_BASE_AMOUNT,
	FIGURE_DELTA_SIZE,
	FIGURE_DELTA,
	FIGURE_RATIO,
	FIGURE_WEIGHTED,
	FIGURE_AMOUNT_CHANGE,
	FIGURE_RELATIVE_CHANGE,
	FIGURE_MARK,
	FIGURE_FORMULA,
	FIGURE_PERIOD,
};

static const struct {
	const char *heading;
	int width;
} FIGURES[] = {
	[FIGURE_BASELINE] = { "Baseline", 7 },
	[FIGURE_BASE_PERIOD] = { "Base period", 14 },
	[FIGURE_BASE_AMOUNT] = { "Baseline", 14 },
	[FIGURE_DELTA_SIZE] = { "Delta Abs", 7 },
	[FIGURE_DELTA] = { "Delta", 7 },
	[FIGURE_RATIO] = { "Ratio", 14 },
	[FIGURE_WEIGHTED] = { "Weighted diff", 14 },
	[FIGURE_AMOUNT_CHANGE] = { "Change", 14 },
	[FIGURE_RELATIVE_CHANGE] = { "Relative", 9 },
	[FIGURE_MARK] = { "Mark", 4 },
	[FIGURE_FORMULA] = { "Formula", 70 },
	[FIGURE_PERIOD] = { "Period", 14 },
};

static const enum figure FIGURE_BY_METHOD[] = {
	[COMPARE_DELTA_SIZE] = FIGURE_DELTA_SIZE,
	[COMPARE_DELTA] = FIGURE_DELTA,
	[COMPARE_RATIO] = FIGURE_RATIO,
	[COMPARE_WEIGHTED] = FIGURE_WEIGHTED,
	[COMPARE_ABSOLUTE] = FIGURE_AMOUNT_CHANGE,
};

struct figure_column {
	enum figure figure;
	uint32_t side;
	char heading[32];
	int width;
};

struct table {
	const struct comparison *comparison;
	const struct diff_style *style;
	const char *separator;
	bool is_time; /* periods are nanoseconds */
	VECTOR(struct figure_column) figures;
	struct hist_columns keys;
	struct output cell;
	struct output *out;
};

static void table__deinit(struct table *table)
{
	vector__deinit(&table->figures);
	output__deinit(&table->cell);
}

static void add_figure(struct table *table, enum figure figure, uint32_t side)
{
	struct figure_column *column = vector__append(&table->figures);
	const char *format = table->comparison->sides.count > 2 ? "%s/%" PRIu32 : "%s";

	*column = (struct figure_column){ figure, side };
	snprintf(column->heading, sizeof(column->heading), format, FIGURES[figure].heading, side);
	column->width = MAX(FIGURES[figure].width, (int)strlen(column->heading));
}

static void choose_figures(struct table *table)
{
	const enum comparison_method method = table->comparison->options.method;

	add_figure(table, method == COMPARE_ABSOLUTE ? FIGURE_BASE_AMOUNT : FIGURE_BASELINE, 0);
	if (table->style->periods)
		add_figure(table, FIGURE_BASE_PERIOD, 0);
	for (uint32_t side = 1; side < table->comparison->sides.count; side++) {
		add_figure(table, FIGURE_BY_METHOD[method], side);
		if (method == COMPARE_ABSOLUTE) {
			add_figure(table, FIGURE_RELATIVE_CHANGE, side);
			add_figure(table, FIGURE_MARK, side);
		}
		if (table->style->formulas)
			add_figure(table, FIGURE_FORMULA, side);
		if (table->style->periods)
			add_figure(table, FIGURE_PERIOD, side);
	}
}

static void measure_keys(struct table *table)
{
	hist_columns__init_empty(&table->keys, table->comparison->sides.items[0],
				 &table->style->columns);
	vector__for_each (row, &table->comparison->rows)
		hist_columns__fit(&table->keys, compared_row__spelling(*row), &table->cell);
}

static void format_amount(const struct table *table, const char *sign, double amount,
			  struct output *out)
{
	if (table->is_time)
		output__printf(out, "%s%.2fms", sign, amount / NSEC_PER_MSEC);
	else
		output__printf(out, "%s%.0f", sign, amount);
}

static void format_relative_change(struct amount before, struct amount after, struct output *out)
{
	if (before.period)
		output__printf(out, "%+.1f%%", 100.0 * after.period / before.period - 100);
	else if (after.period)
		output__text(out, "new");
}

static void format_formula(const struct comparison *comparison, const struct compared_row *row,
			   uint32_t side, struct output *out)
{
	const struct comparison_options *options = &comparison->options;
	const uint64_t before = row->sides[0].amount.period, after = row->sides[side].amount.period;

	if (options->method == COMPARE_ABSOLUTE)
		output__printf(out, "%" PRIu64 " - %" PRIu64, after, before);
	else if (options->method == COMPARE_RATIO)
		output__printf(out, "%" PRIu64 " / %" PRIu64, after, before);
	else if (options->method == COMPARE_WEIGHTED)
		output__printf(out, "(%" PRIu64 " * %" PRId64 ") - (%" PRIu64 " * %" PRId64 ")",
			       after, options->weight, before, options->baseline_weight);
	else
		output__printf(out,
			       "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64 " * 100 / %" PRIu64
			       ")",
			       after, comparison__total(comparison, side).period, before,
			       comparison__total(comparison, 0).period);
}

static bool is_real(const struct table *table, const struct compared_row *row, uint32_t side)
{
	return compared_row__exceeds_noise(row, side, table->comparison->rows.count);
}

static void format_change(struct table *table, const struct figure_column *column,
			  const struct compared_row *row)
{
	const double change = comparison__change(table->comparison, row, column->side);
	struct output *cell = &table->cell;

	if (isnan(change) && !row->sides[column->side].row)
		return;
	if (column->figure == FIGURE_FORMULA)
		format_formula(table->comparison, row, column->side, cell);
	else if (isnan(change))
		output__text(cell, "N/A");
	else if (column->figure == FIGURE_RATIO)
		output__printf(cell, "%.6f", change);
	else if (column->figure == FIGURE_WEIGHTED)
		output__printf(cell, "%.0f", change);
	else if (column->figure == FIGURE_AMOUNT_CHANGE)
		format_amount(table, change < 0 ? "" : "+", change, cell);
	else if (column->figure == FIGURE_RELATIVE_CHANGE)
		format_relative_change(row->sides[0].amount, row->sides[column->side].amount, cell);
	else if (column->figure == FIGURE_MARK)
		output__text(cell, is_real(table, row, column->side) ? "*" : "");
	else
		output__printf(cell, "%+.2f%%", change);
}

static void format_figure(struct table *table, const struct figure_column *column,
			  const struct compared_row *row)
{
	const struct compared_side *side = &row->sides[column->side];

	table->cell.length = 0;
	if (column->figure == FIGURE_BASE_PERIOD || (column->figure == FIGURE_PERIOD && side->row))
		output__unsigned(&table->cell, side->amount.period, 0);
	else if (column->figure == FIGURE_BASE_AMOUNT)
		format_amount(table, "", side->amount.period, &table->cell);
	else if (column->figure == FIGURE_BASELINE && side->row)
		output__printf(&table->cell, "%.2f%s", comparison__share(table->comparison, row, 0),
			       table->style->columns.separator ? "" : "%");
	else if (column->figure != FIGURE_BASELINE && column->figure != FIGURE_PERIOD)
		format_change(table, column, row);
}

static const char *figure_color(const struct table *table, const struct figure_column *column,
				const struct compared_row *row)
{
	if (column->figure == FIGURE_BASELINE)
		return share_color(comparison__share(table->comparison, row, 0));
	if (column->figure == FIGURE_DELTA || column->figure == FIGURE_DELTA_SIZE)
		return share_color(fabs(comparison__change(table->comparison, row, column->side)));
	if (column->figure == FIGURE_AMOUNT_CHANGE && is_real(table, row, column->side))
		return comparison__change(table->comparison, row, column->side) > 0 ? COLOR_RED
										    : COLOR_GREEN;
	return NULL;
}

static void print_row(struct table *table, const struct compared_row *row)
{
	const bool is_padded = !table->style->columns.separator;
	struct output *out = table->out;

	vector__for_each (column, &table->figures) {
		const char *color = figure_color(table, column, row);

		if (is_padded || column != table->figures.items)
			output__text(out, table->separator);
		format_figure(table, column, row);
		output__color(out, color ?: "");
		output__padded(out, output__string(&table->cell), table->cell.length,
			       is_padded ? column->width : -column->width);
		output__color(out, color ? COLOR_RESET : "");
	}
	table->cell.length = 0;
	for (uint32_t i = 0; i < table->keys.count; i++) {
		output__text(&table->cell, table->separator);
		hist_columns__cell(&table->keys, &table->keys.items[i], compared_row__spelling(row),
				   &table->cell);
	}
	output__bytes(out, table->cell.data, table->cell.length);
	output__char(out, '\n');
}

static void print_headings(struct table *table, bool as_dots)
{
	struct output *out = table->out;

	vector__for_each (column, &table->figures) {
		output__text(out, column == table->figures.items ? "# " : table->separator);
		if (as_dots)
			output__repeat(out, '.', column->width);
		else
			output__padded(out, column->heading, strlen(column->heading),
				       column->width);
	}
	for (uint32_t i = 0; i < table->keys.count; i++) {
		output__text(out, table->separator);
		if (as_dots)
			output__repeat(out, '.', table->keys.items[i].width);
		else
			hist_columns__heading(&table->keys.items[i], out);
	}
	output__text(out, as_dots ? "\n#\n" : "\n");
}

static void print_files(const struct table *table)
{
	output__text(table->out, "# Data files:\n");
	for (uint32_t side = 0; side < table->comparison->sides.count; side++) {
		output__printf(table->out, "#  [%" PRIu32 "] ", side);
		output__escaped(table->out, table->style->files[side]);
		output__text(table->out, side ? " \n" : " (Baseline)\n");
	}
	output__text(table->out, "#\n");
}

/* Shares hide a change of the whole, so any that is worth a mention is said. */
static bool print_total(const struct table *table, uint32_t side)
{
	const double least_change = 0.01;
	const struct comparison *comparison = table->comparison;
	const bool is_part = comparison->sides.items[0]->view->session->rules.hides;
	const struct compared_row *row = is_part ? comparison->shown : comparison->total;
	const struct amount before = row->sides[0].amount, after = row->sides[side].amount;
	const bool differs =
		fabs((double)after.period - before.period) > before.period * least_change;
	struct output *out = table->out;

	if (!comparison->sides.items[side] ||
	    (!differs && comparison->options.method != COMPARE_ABSOLUTE))
		return false;
	output__printf(out, "# Total %s%s %s: ", table->is_time ? "time" : "event count",
		       is_part ? " of the chosen stacks" : "",
		       differs ? "differs" : "is about the same");
	format_amount(table, "", before.period, out);
	output__text(out, " in the baseline, ");
	format_amount(table, "", after.period, out);
	output__text(out, " in ");
	output__escaped(out, table->style->files[side]);
	output__text(out, " (");
	format_relative_change(before, after, out);
	output__text(out, compared_row__exceeds_noise(row, side, 1) ? ")\n" : ", within noise)\n");
	return true;
}

static void print_preamble(struct table *table)
{
	const struct comparison *comparison = table->comparison;
	const struct hists *baseline = comparison->sides.items[0];
	bool has_notes = false;

	output__printf(
		table->out, "# Event '%s'\n#\n",
		session__event_name(baseline->view->session, baseline->members.items[0].event)
			->text);
	if (comparison->sides.count > 2 || table->style->list_files)
		print_files(table);
	for (uint32_t side = 1; side < comparison->sides.count; side++)
		has_notes |= print_total(table, side);
	if (comparison->options.method == COMPARE_ABSOLUTE)
		output__printf(table->out, "# A star marks a change that exceeds %s.\n",
			       compared_row__has_spread(comparison->total, 1)
				       ? "the spread of the runs"
				       : "sampling noise");
	if (has_notes)
		output__text(table->out, "#\n");
	print_headings(table, false);
	if (!table->style->columns.separator)
		print_headings(table, true);
}

void diff__print(const struct comparison *comparison, const struct diff_style *style,
		 struct output *out)
{
	const struct hists *baseline = comparison->sides.items[0];
	CLEANUP(table__deinit)
	struct table table = {
		.comparison = comparison,
		.style = style,
		.separator = style->columns.separator ?: "  ",
		.is_time = weights__are_times(&baseline->view->session->weights,
					      baseline->members.items[0].event),
		.cell = OUTPUT_MEMORY,
		.out = out,
	};

	choose_figures(&table);
	measure_keys(&table);
	if (!style->no_headings)
		print_preamble(&table);
	vector__for_each (row, &comparison->rows)
		print_row(&table, *row);
}

static void print_growth(const struct table *table, const struct compared_row *row, uint32_t side)
{
	format_amount(table, "", (double)row->sides[0].amount.period, table->out);
	format_amount(table, " to ", (double)row->sides[side].amount.period, table->out);
	output__text(table->out, " (");
	format_relative_change(row->sides[0].amount, row->sides[side].amount, table->out);
	output__char(table->out, ')');
}

static double growth_of(const struct compared_row *row, uint32_t side)
{
	return (double)row->sides[side].amount.period - (double)row->sides[0].amount.period;
}

/* The few that have grown most, each by a twentieth of the whole growth or more. */
static void print_culprits(const struct table *table, uint32_t side)
{
	enum { MOST = 5, LEAST_PART = 20 };
	const struct comparison *comparison = table->comparison;
	const struct compared_row *top[MOST + 1] = {};

	vector__for_each (row, &comparison->rows) {
		size_t place = MOST;

		if (growth_of(*row, side) < growth_of(comparison->shown, side) / LEAST_PART)
			continue;
		for (; place &&
		       (!top[place - 1] || growth_of(top[place - 1], side) < growth_of(*row, side));
		     place--)
			top[place] = top[place - 1];
		top[place] = *row;
	}
	for (size_t i = 0; i < MOST && top[i]; i++) {
		const struct hist_row *row = compared_row__spelling(top[i]);
		const struct hist_key_list *keys = &row->hists->view->options.keys.distinct;

		for (uint32_t key = 0; key < keys->count; key++) {
			output__text(table->out, "  ");
			hist_key__format(&keys->items[key], row, &table->style->columns,
					 table->out);
		}
		output__text(table->out, ": ");
		print_growth(table, top[i], side);
		output__char(table->out, '\n');
	}
}

bool diff__judge(const struct comparison *comparison, const struct diff_style *style, double limit,
		 struct output *out)
{
	const struct hists *baseline = comparison->sides.items[0];
	struct session *session = baseline->view->session;
	const struct recorded_event *event = baseline->members.items[0].event;
	const struct table table = { comparison, style,
				     .is_time = weights__are_times(&session->weights, event),
				     .out = out };
	const struct compared_row *shown = comparison->shown;
	bool has_failed = false;

	for (uint32_t side = 1; side < comparison->sides.count; side++) {
		const bool is_above = 100 * growth_of(shown, side) >
				      limit * (double)shown->sides[0].amount.period;
		const bool fails = is_above && compared_row__exceeds_noise(shown, side, 1);

		if (!comparison->sides.items[side])
			continue;
		output__printf(out, "%s: %s ", fails ? "failed" : "passed",
			       session__event_name(session, event)->text);
		if (session->options.rules.focus) {
			output__text(out, "through '");
			output__escaped(out, session->options.rules.focus);
			output__text(out, "' ");
		}
		output__text(out, "went from ");
		print_growth(&table, shown, side);
		output__text(out, " in ");
		output__escaped(out, style->files[side]);
		output__printf(out, ", %s %g%%%s\n", is_above ? "above" : "not above", limit,
			       is_above && !fails ? " but within noise" : "");
		if (fails)
			print_culprits(&table, side);
		has_failed |= fails;
	}
	return has_failed;
}
