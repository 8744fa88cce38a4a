#include "ui/tui/draw_code.h"

#include "ui/tui/screen/pen.h"

#include <inttypes.h>

enum { MARGIN = 1, WIDEST_BAR = 8, SCREEN_PER_BARS = 10 };

struct code_layout {
	int bar_width, shares_end, address_width;
	double fullest;
	uint32_t jump_from, jump_to; /* the second is ID_NONE if there is no arrow to draw */
};

static struct code_layout lay_out(const struct code_view *view, int width)
{
	const struct annotation *annotation = view->annotation;
	const struct annotation_line *lines = annotation->lines.items;
	const int columns = (int)annotation->columns;
	const uint32_t current = code_view__current(view);
	struct code_layout layout = {
		.bar_width = MIN(width / SCREEN_PER_BARS / columns, WIDEST_BAR),
		.jump_from = current,
		.jump_to = lines[current].is_source ? ID_NONE : lines[current].target_line,
	};
	const uint32_t last = *vector__last(&annotation->instruction_lines);

	layout.shares_end = MARGIN + columns * (SHARE_FIGURE_WIDTH + layout.bar_width + 2);
	layout.address_width = snprintf(NULL, 0, "%" PRIx64, lines[last].instruction.address);
	vector__for_each (line, &annotation->instruction_lines) {
		for (uint32_t column = 0; column < annotation->columns; column++)
			layout.fullest =
				MAX(layout.fullest, code_view__percent(view, *line, column));
	}
	return layout;
}

static void draw_shares(struct pen *pen, const struct code_view *view,
			const struct code_layout *layout, uint32_t line)
{
	for (uint32_t column = 0; column < view->annotation->columns; column++) {
		const double percent = code_view__percent(view, line, column);

		pen__pad(pen, INK_PLAIN,
			 MARGIN + (int)column * (SHARE_FIGURE_WIDTH + layout->bar_width + 2));
		if (percent > 0)
			pen__share(pen, percent, SHARE_FIGURE_WIDTH, layout->fullest,
				   layout->bar_width);
	}
}

/* Two columns. */
static void draw_arrow(struct pen *pen, const struct code_layout *layout, uint32_t line)
{
	const uint32_t first = MIN(layout->jump_from, layout->jump_to);
	const uint32_t last = MAX(layout->jump_from, layout->jump_to);
	const int end = pen->column + 2;

	if (layout->jump_to != ID_NONE && (line == first || line == last)) {
		pen__mark(pen, INK_ACCENT, line == first ? MARK_TOP_LEFT : MARK_BOTTOM_LEFT);
		pen__mark(pen, INK_ACCENT, line == layout->jump_to ? MARK_TARGET : MARK_HORIZONTAL);
	} else if (layout->jump_to != ID_NONE && line > first && line < last) {
		pen__mark(pen, INK_ACCENT, MARK_VERTICAL);
	}
	pen__pad(pen, INK_PLAIN, end);
}

static void draw_instruction(struct pen *pen, const struct code_layout *layout,
			     const struct annotation_line *line, uint32_t index)
{
	pen__printf(pen, line->is_jump_target ? INK_STRONG : INK_FAINT, " %*" PRIx64 "  ",
		    layout->address_width, line->instruction.address);
	if (line->target_line == ID_NONE)
		pen__text(pen, INK_PLAIN, " ");
	else
		pen__mark(pen, INK_ACCENT, line->target_line > index ? MARK_DOWN : MARK_UP);
	pen__text(pen, INK_PLAIN, " ");
	pen__elided(pen, INK_PLAIN, line->text, pen__room(pen));
}

static void draw_source(struct pen *pen, const struct annotation_line *line)
{
	pen__printf(pen, INK_FAINT, " %s  ", line->location ?: "");
	pen__elided(pen, INK_ACCENT, line->text + strspn(line->text, " "), pen__room(pen));
}

void draw_code(struct terminal *terminal, const struct code_view *view)
{
	const struct code_layout layout = lay_out(view, terminal__size(terminal).columns);
	const struct scroller *scroller = &view->scroller;
	struct pen pen = pen__at(terminal, scroller->first_row - 1);

	pen__printf(&pen, INK_STRONG, "%*s", MARGIN + SHARE_FIGURE_WIDTH, "Percent");
	pen__pad(&pen, INK_PLAIN, layout.shares_end + 3);
	pen__elided(&pen, INK_STRONG, view->annotation->name->text, pen__room(&pen));
	pen__printf(&pen, INK_FAINT, "  %s", view->annotation->dso->short_name->text);
	for (size_t i = scroller->top; i < scroller__bottom(scroller); i++) {
		const uint32_t index = view->lines.items[i];
		const struct annotation_line *line = &view->annotation->lines.items[index];

		pen = pen__at(terminal, scroller->first_row + (int)(i - scroller->top));
		pen.is_selected = i == scroller->cursor;
		if (!line->is_source)
			draw_shares(&pen, view, &layout, index);
		pen__pad(&pen, INK_PLAIN, layout.shares_end);
		draw_arrow(&pen, &layout, index);
		if (line->is_source)
			draw_source(&pen, line);
		else
			draw_instruction(&pen, &layout, line, index);
		pen__pad(&pen, INK_PLAIN, pen.end);
	}
}
