#include "ui/stdio/report/hist_table.h"

enum { LEVEL_INDENT = 3 };

struct table {
	struct hist_columns columns;
	const struct table_style *style;
	const char *separator;
	size_t separator_length;
	bool is_hierarchy;
	uint32_t depth_indent; /* that of the lowest level */
	struct output line;
	/* In the long tail, most of a row is the same as the one above, and is still in 'line'. */
	const struct hist_row *above;
	size_t cell_starts[HIST_MAX_KEYS];
	struct output *out;
};

#define for_each_column(column, table)                                                             \
	for (const struct hist_column *column = (table)->columns.items;                            \
	     column < (table)->columns.items + (table)->columns.count; column++)

static void table__deinit(struct table *table)
{
	output__deinit(&table->line);
}

/* How many bytes of a line fill 'width' characters. Colour takes no room. */
static size_t visible_length(const struct output *line, uint32_t width)
{
	size_t length = 0;

	for (; length < line->length; length++) {
		const char *at = line->data + length;

		if (*at == '\033')
			length += strcspn(at, "m");
		else if ((*at & 0xc0) != 0x80 && width-- == 0)
			break;
	}
	return length;
}

static void end_line(struct table *table)
{
	const char *text = output__string(&table->line);
	const uint32_t width = table->style->max_width;
	const size_t length = width ? visible_length(&table->line, width) : table->line.length;

	output__bytes(table->out, text, length);
	if (length < table->line.length)
		output__color(table->out, COLOR_RESET);
	output__char(table->out, '\n');
	table->line.length = 0;
}

static bool is_padded(const struct table *table)
{
	return !table->style->columns.separator;
}

static void print_flat_headings(struct table *table)
{
	for_each_column(column, table)
	{
		output__text(&table->line,
			     column == table->columns.items ? "# " : table->separator);
		hist_columns__heading(column, &table->line);
	}
	end_line(table);
	if (!is_padded(table))
		return;
	for_each_column(column, table)
	{
		output__text(&table->line,
			     column == table->columns.items ? "# " : table->separator);
		output__repeat(&table->line, '.', column->width);
	}
	end_line(table);
	output__text(table->out, "#\n");
}

/* Appends the keys' headings, and returns their width, or that of the widest level. */
static uint32_t add_level_headings(struct table *table)
{
	const struct hist_key *previous = NULL;
	const size_t start = table->line.length;
	uint32_t widest = 0, width = 0;

	for_each_column(column, table)
	{
		const struct hist_key *key = column->key;

		if (hist_key__is_metric(key))
			continue;

		const bool shares_level = previous && previous->level == key->level;

		if (previous)
			output__text(&table->line, shares_level ? "+" : " / ");
		output__text(&table->line, key->heading);
		width = column->width + (shares_level ? width + 1 : key->level * LEVEL_INDENT);
		widest = MAX(widest, width);
		previous = key;
	}
	return MAX(widest, table->line.length - start);
}

static void print_hierarchy_headings(struct table *table)
{
	output__text(&table->line, "# ");

	const size_t start = table->line.length;

	output__repeat(&table->line, ' ', table->depth_indent);
	for_each_column(column, table)
	{
		if (hist_key__is_metric(column->key)) {
			hist_columns__heading(column, &table->line);
			output__text(&table->line, table->separator);
		}
	}

	const size_t metrics_width = table->line.length - start - table->separator_length;
	const uint32_t keys_width = add_level_headings(table);

	end_line(table);
	output__text(&table->line, "# ");
	output__repeat(&table->line, '.', metrics_width);
	output__text(&table->line, table->separator);
	output__repeat(&table->line, '.', keys_width);
	end_line(table);
	output__text(table->out, "#\n");
}

static void add_cell(struct table *table, const struct hist_column *column,
		     const struct hist_row *row)
{
	if (column != table->columns.items || is_padded(table))
		output__bytes(&table->line, table->separator, table->separator_length);
	hist_columns__cell(&table->columns, column, row, &table->line);
}

static void add_hierarchy_cells(struct table *table, const struct hist_row *row)
{
	output__repeat(&table->line, ' ', row->level * LEVEL_INDENT);
	for_each_column(column, table)
	{
		if (hist_key__is_metric(column->key))
			add_cell(table, column, row);
	}
	output__repeat(&table->line, ' ', table->depth_indent);
	for_each_column(column, table)
	{
		if (!hist_key__is_metric(column->key) && column->key->level == row->level)
			add_cell(table, column, row);
	}
}

static void add_flat_cells(struct table *table, const struct hist_row *row)
{
	const struct hist_columns *columns = &table->columns;
	uint32_t i = 0;

	while (table->above && i + 1 < columns->count &&
	       hist_column__repeats(&columns->items[i], row, table->above))
		i++;
	table->line.length = table->cell_starts[i];
	for (; i < columns->count; i++) {
		table->cell_starts[i] = table->line.length;
		add_cell(table, &columns->items[i], row);
	}
	table->above = row;
}

static void print_row(struct table *table, const struct hist_row *row)
{
	(table->is_hierarchy ? add_hierarchy_cells : add_flat_cells)(table, row);
	end_line(table);
	call_graph__print(row, &table->style->call_graph, table->out);
}

static bool is_shown(const struct table *table, const struct hist_row *row)
{
	return hist_row__share(row) >= table->style->percent_limit;
}

static void say_if_all_below_are_hidden(struct table *table, const struct hist_row *row)
{
	const struct hist_row *below = hist_tree__first(&row->below);

	if (!below)
		return;
	for (; below; below = hist_row__next(below)) {
		if (is_shown(table, below))
			return;
	}
	output__repeat(&table->line, ' ', (row->level + 1) * LEVEL_INDENT + table->depth_indent);
	for_each_column(column, table)
	{
		if (hist_key__is_metric(column->key))
			output__repeat(&table->line, ' ', table->separator_length + column->width);
	}
	output__printf(&table->line, "  no entry >= %.2f%%", table->style->percent_limit);
	end_line(table);
}

void hist_table__print(const struct hists *hists, const struct table_style *style,
		       struct output *out)
{
	const struct hist_view_options *options = &hists->view->options;
	CLEANUP(table__deinit)
	struct table table = {
		.style = style,
		.separator = style->columns.separator ?: "  ",
		.is_hierarchy = options->hierarchy,
		.line = { .fd = -1, .color = out->color },
		.out = out,
	};
	uint64_t rows_left = style->max_rows ?: UINT64_MAX;

	table.separator_length = strlen(table.separator);
	if (is_padded(&table))
		table.depth_indent = (options->keys.levels - 1) * LEVEL_INDENT;
	hist_columns__init(&table.columns, hists, &style->columns);
	if (!style->no_headings)
		(table.is_hierarchy ? print_hierarchy_headings : print_flat_headings)(&table);

	const struct hist_row *row = hist_tree__first(&hists->rows);

	while (row && rows_left && !out->write_error) {
		const bool shown = is_shown(&table, row);

		if (shown) {
			print_row(&table, row);
			say_if_all_below_are_hidden(&table, row);
			rows_left--;
		}
		row = hist_row__walk(row, shown);
	}
}
