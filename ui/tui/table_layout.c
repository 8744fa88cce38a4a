#include "ui/tui/table_layout.h"

#include "ui/tui/screen/pen.h"
#include "ui/tui/screen/text_fit.h"

enum {
	MEASURED_LINES = 200,
	WIDEST_BAR = 12,
	NARROWEST_BAR = 3,
	SCREEN_PER_BARS = 7, /* all bars together take this fraction of the screen */
	NARROWEST_NAME = 4,
};

int table_layout__width(const struct table_layout *layout, const struct table_column *column)
{
	if (!hist_key__is_metric(column->key))
		return column->width;

	const int member = column->width + (column->bar_width ? 1 + column->bar_width : 0);

	return (member + 1) * (int)layout->members - 1;
}

static void measure_metric(struct table_layout *layout, struct table_column *column,
			   const struct hist_row *row)
{
	const enum hist_key_kind metric = column->key->kind;

	for (uint32_t member = 0; member < layout->members; member++) {
		SCRATCH(figure);

		if (table_column__is_share(column))
			layout->fullest =
				MAX(layout->fullest, hist_row__percent(row, metric, member));
		else
			hist_row__format_figure(row, metric, member, 0, &figure);
		column->width = MAX(column->width, (int)figure.length);
	}
}

static void measure(struct table_layout *layout, const struct outline *outline,
		    const struct column_style *style, size_t first)
{
	SCRATCH(text);

	for (size_t i = first; i < MIN(first + MEASURED_LINES, outline->lines.count); i++) {
		const struct outline_line *line = &outline->lines.items[i];

		for (uint32_t j = 0; j < layout->count && !line->depth; j++) {
			struct table_column *column = &layout->columns[j];

			if (hist_key__is_metric(column->key)) {
				measure_metric(layout, column, line->row);
				continue;
			}
			text.length = 0;
			hist_key__format(column->key, line->row, style, &text);
			column->width = MAX(column->width, text__width(output__string(&text)));
		}
	}
}

static void add_bars(struct table_layout *layout, int width)
{
	int bars = 0;

	for (uint32_t i = 0; i < layout->count; i++)
		bars += table_column__is_share(&layout->columns[i]) ? (int)layout->members : 0;

	const int each = MIN(width / SCREEN_PER_BARS / MAX(bars, 1), WIDEST_BAR);
	const bool has_room = width >= bars * (SHARE_FIGURE_WIDTH + NARROWEST_BAR) * 3 / 2 + 20;

	for (uint32_t i = 0; i < layout->count && has_room; i++) {
		if (table_column__is_share(&layout->columns[i]))
			layout->columns[i].bar_width = MAX(each, NARROWEST_BAR);
	}
}

static int total_width(const struct table_layout *layout, int cap)
{
	int total = TABLE_MARGIN - COLUMN_GAP;

	for (uint32_t i = 0; i < layout->count; i++) {
		const struct table_column *column = &layout->columns[i];
		const int width = table_layout__width(layout, column);

		/* The last column, usually the symbol, may be twice as wide as the others. */
		total +=
			COLUMN_GAP + (hist_key__is_metric(column->key)
					      ? width
					      : MIN(width, i + 1 == layout->count ? 2 * cap : cap));
	}
	return total;
}

/* Cuts the widest names first. The last column then takes whatever is left. */
static void squeeze_names(struct table_layout *layout, int width)
{
	int cap = width;

	while (cap > NARROWEST_NAME && total_width(layout, cap) > width)
		cap--;
	for (uint32_t i = 0; i < layout->count; i++) {
		struct table_column *column = &layout->columns[i];

		if (!hist_key__is_metric(column->key))
			column->width = i + 1 == layout->count ? width : MIN(column->width, cap);
	}
}

void table_layout__init(struct table_layout *layout, const struct hists *hists,
			const struct outline *outline, const struct column_style *style, size_t top,
			int width)
{
	const struct hist_view_options *options = &hists->view->options;
	const struct hist_key_list *keys = &options->keys.columns;

	*layout = (struct table_layout){ .members = hists->members.count };
	for (const struct hist_key *key = keys->items; key < keys->items + keys->count; key++) {
		struct table_column column = { key, (int)strlen(key->heading) };

		if (table_column__is_share(&column))
			column.width = MAX(column.width, SHARE_FIGURE_WIDTH);
		if (hist_key__is_metric(key) || !options->hierarchy)
			layout->columns[layout->count++] = column;
	}
	measure(layout, outline, style, 0);
	if (top)
		measure(layout, outline, style, top);
	add_bars(layout, width);
	squeeze_names(layout, width);
	for (uint32_t i = 0; i < MIN(layout->count, style->widths.count); i++) {
		if (style->widths.items[i] && !hist_key__is_metric(layout->columns[i].key))
			layout->columns[i].width = (int)style->widths.items[i];
	}
}
