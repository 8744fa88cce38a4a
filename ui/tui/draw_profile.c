#include "ui/tui/draw_profile.h"

#include "ui/tui/screen/pen.h"
#include "ui/tui/table_layout.h"

#include <inttypes.h>

enum { INDENT = 2, DEEPEST_GUIDES = 64 };

struct painter {
	const struct browser *browser;
	struct table_layout layout;
	struct output text;
};

static void painter__deinit(struct painter *painter)
{
	output__deinit(&painter->text);
}

static const char *separator_before(const struct painter *painter, const struct hist_key *key)
{
	const struct hist_key_list *keys = &painter->browser->view_options.keys.distinct;

	if (key == keys->items)
		return "";
	return key[-1].level == key->level ? " + " : " / ";
}

static void draw_headings(struct painter *painter, struct pen pen)
{
	const struct hist_view_options *options = &painter->browser->view_options;
	const struct table_layout *layout = &painter->layout;

	pen__pad(&pen, INK_PLAIN, TABLE_MARGIN);
	for (uint32_t i = 0; i < layout->count; i++) {
		const struct table_column *column = &layout->columns[i];
		const int end = pen.column + table_layout__width(layout, column);

		if (hist_key__is_metric(column->key))
			pen__printf(&pen, INK_STRONG, "%*s", column->width, column->key->heading);
		else
			pen__elided(&pen, INK_STRONG, column->key->heading, column->width);
		pen__pad(&pen, INK_PLAIN, end + COLUMN_GAP);
	}
	for (uint32_t i = 0; options->hierarchy && i < options->keys.distinct.count; i++) {
		const struct hist_key *key = &options->keys.distinct.items[i];

		pen__printf(&pen, INK_STRONG, "%s%s", separator_before(painter, key), key->heading);
	}
}

static void draw_fold(struct pen *pen, enum fold fold)
{
	if (fold == FOLD_NONE)
		pen__text(pen, INK_PLAIN, " ");
	else
		pen__mark(pen, INK_ACCENT, fold == FOLD_OPEN ? MARK_OPEN : MARK_CLOSED);
	pen__text(pen, INK_PLAIN, " ");
}

static void draw_metric(const struct painter *painter, struct pen *pen,
			const struct table_column *column, const struct hist_row *row)
{
	const enum hist_key_kind metric = column->key->kind;

	for (uint32_t member = 0; member < painter->layout.members; member++) {
		SCRATCH(figure);

		if (member)
			pen__text(pen, INK_PLAIN, " ");
		if (table_column__is_share(column))
			pen__share(pen, hist_row__percent(row, metric, member), column->width,
				   painter->layout.fullest, column->bar_width);
		else
			hist_row__format_figure(row, metric, member, column->width, &figure);
		pen__text(pen, INK_PLAIN, output__string(&figure));
	}
}

static enum ink ink_of_frame(const struct hist_row *row, frame_id frame)
{
	const struct frames *frames = &row->hists->view->session->resolver.frames;

	return frames__get(frames, frame)->mode == PERF_RECORD_MISC_KERNEL ? INK_KERNEL : INK_PLAIN;
}

static void draw_name(struct painter *painter, struct pen *pen, const struct table_column *column,
		      const struct hist_row *row)
{
	const struct hist_key *key = column->key;
	const bool is_code =
		key->kind == HIST_KEY_ATTRIBUTE && key->attribute->source == FROM_FRAME;

	painter->text.length = 0;
	hist_key__format(key, row, &painter->browser->style->columns, &painter->text);
	pen__elided(pen, is_code ? ink_of_frame(row, row->frame) : INK_PLAIN,
		    output__string(&painter->text), column->width);
}

static void draw_description(struct painter *painter, struct pen *pen, enum ink ink,
			     const struct outline_line *line)
{
	painter->text.length = 0;
	outline_line__describe(line, &painter->browser->outline_options, &painter->text);
	pen__elided(pen, ink, output__string(&painter->text), pen__room(pen));
}

static void draw_row(struct painter *painter, struct pen *pen, const struct outline_line *line)
{
	const bool is_nested = painter->browser->view_options.hierarchy;
	const struct table_layout *layout = &painter->layout;

	draw_fold(pen, is_nested ? FOLD_NONE : line->fold);
	for (uint32_t i = 0; i < layout->count; i++) {
		const struct table_column *column = &layout->columns[i];
		const int end = pen->column + table_layout__width(layout, column);

		if (hist_key__is_metric(column->key))
			draw_metric(painter, pen, column, line->row);
		else
			draw_name(painter, pen, column, line->row);
		pen__pad(pen, INK_PLAIN, end + COLUMN_GAP);
	}
	if (is_nested) {
		pen__pad(pen, INK_PLAIN, pen->column + INDENT * (int)line->row->level);
		draw_fold(pen, line->fold);
		draw_description(painter, pen, INK_PLAIN, line);
	}
}

static void draw_call_figure(const struct painter *painter, struct pen *pen,
			     const struct outline_line *line)
{
	const struct call_graph_style *style = &painter->browser->style->call_graph;
	const struct table_column *column = &painter->layout.columns[0];
	const bool is_share = table_column__is_share(column);
	const int width = is_share ? column->width : SHARE_FIGURE_WIDTH;
	const uint64_t whole =
		style->tree.relative ? line->parent_period : hists__total(line->row->hists, 0);

	if (style->value == CALL_VALUE_PERCENT)
		pen__share(pen, 100 * (double)line->call.period / (double)MAX(whole, 1), width,
			   style->tree.relative ? 100 : painter->layout.fullest, column->bar_width);
	else
		pen__printf(pen, INK_PLAIN, "%*" PRIu64, width,
			    style->value == CALL_VALUE_COUNT ? line->call.samples
							     : line->call.period);
}

/* Where the names of a row begin, after the metrics that lead it. */
static int tree_column(const struct painter *painter, const struct hist_row *row)
{
	const struct table_layout *layout = &painter->layout;
	int column = TABLE_MARGIN;

	for (uint32_t i = 0; i < layout->count && hist_key__is_metric(layout->columns[i].key); i++)
		column += table_layout__width(layout, &layout->columns[i]) + COLUMN_GAP;
	if (painter->browser->view_options.hierarchy)
		column += INDENT * ((int)row->level + 1);
	return MAX(column, TABLE_MARGIN + SHARE_FIGURE_WIDTH + COLUMN_GAP);
}

/* Guides take at most half of the room: of a deeper branch, only the last levels are drawn. */
static void draw_guides(const struct painter *painter, struct pen *pen,
			const struct outline_line *line)
{
	const struct outline_line *lines = painter->browser->outline.lines.items;
	const uint32_t room = MIN(MAX(pen__room(pen) / 2 / INDENT, 1), DEEPEST_GUIDES);
	const uint32_t levels = MIN(line->depth, room);
	const struct outline_line *branch = line->continues ? &lines[line->parent] : line;
	bool goes_on[DEEPEST_GUIDES];

	for (uint32_t level = levels; level-- > 0; branch = &lines[branch->parent])
		goes_on[level] = !branch->is_last;
	for (uint32_t level = 0; level < levels; level++) {
		const int end = pen->column + INDENT;

		if (level + 1 == levels && !line->continues) {
			pen__mark(pen, INK_FAINT, goes_on[level] ? MARK_BRANCH : MARK_BOTTOM_LEFT);
			pen__mark(pen, INK_FAINT, MARK_HORIZONTAL);
		} else if (goes_on[level]) {
			pen__mark(pen, INK_FAINT, MARK_VERTICAL);
		}
		pen__pad(pen, INK_PLAIN, end);
	}
}

static void draw_call(struct painter *painter, struct pen *pen, const struct outline_line *line)
{
	pen__pad(pen, INK_PLAIN, TABLE_MARGIN);
	if (!line->continues)
		draw_call_figure(painter, pen, line);
	pen__pad(pen, INK_PLAIN, tree_column(painter, line->row));
	draw_guides(painter, pen, line);
	draw_fold(pen, line->fold);
	draw_description(painter, pen, ink_of_frame(line->row, line->call.frame), line);
}

static const char *why_empty(const struct browser *browser)
{
	const struct hists *hists = browser__hists(browser);

	if (hists && hists->members.items[0].samples)
		return *browser->search ? "No row holds that text."
					: "No sample passes the filters.";
	if (browser->opening_note)
		return browser->opening_note;
	return browser->live ? "Waiting for samples." : "No samples.";
}

void draw_profile(struct terminal *terminal, const struct browser *browser)
{
	CLEANUP(painter__deinit) struct painter painter = { browser, .text = OUTPUT_MEMORY };
	const struct scroller *scroller = &browser->scroller;
	const struct hists *hists = browser__hists(browser);

	if (hists) {
		table_layout__init(&painter.layout, hists, &browser->outline,
				   &browser->style->columns, scroller->top, browser->width);
		draw_headings(&painter, pen__at(terminal, scroller->first_row - 1));
	}
	if (!scroller->count && scroller->height) {
		struct pen pen = pen__at(terminal, scroller->first_row);

		pen__printf(&pen, INK_FAINT, "%*s%s", TABLE_MARGIN, "", why_empty(browser));
	}
	for (size_t i = scroller->top; i < scroller__bottom(scroller); i++) {
		const struct outline_line *line = &browser->outline.lines.items[i];
		struct pen pen = pen__at(terminal, scroller->first_row + (int)(i - scroller->top));

		pen.is_selected = i == scroller->cursor;
		if (line->depth)
			draw_call(&painter, &pen, line);
		else
			draw_row(&painter, &pen, line);
		pen__pad(&pen, INK_PLAIN, pen.end);
	}
}
