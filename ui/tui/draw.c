#include "ui/tui/draw.h"

#include "ui/tui/bindings.h"
#include "ui/tui/draw_code.h"
#include "ui/tui/draw_profile.h"
#include "ui/tui/screen/pen.h"
#include "ui/tui/screen/text_fit.h"

#include <inttypes.h>

enum {
	ROWS_FOR_STATUS = 4, /* a lower screen has no status line, ... */
	ROWS_FOR_HINTS = 8, /* ... and one lower than this no hints */
	MOST_HINTS = 16,
	PANEL_FRAME = 4,
	WIDEST_PROGRESS_BAR = 50,
	MEGABYTE = 1 << 20,
};

static void draw_hints(struct pen pen, const struct browser *browser)
{
	struct key_hint hints[MOST_HINTS];
	const size_t count = bindings__hints(browser, hints, ARRAY_SIZE(hints));

	for (size_t i = 0; i < count; i++) {
		if (text__width(hints[i].key) + text__width(hints[i].word) + 2 > pen__room(&pen))
			break;
		pen__printf(&pen, INK_ACCENT, " %s", hints[i].key);
		pen__printf(&pen, INK_FAINT, " %s ", hints[i].word);
	}
}

static void draw_prompt(struct pen pen, const struct prompt *prompt)
{
	SCRATCH(typed);

	output__escaped(&typed, prompt->text);
	pen__printf(&pen, INK_ACCENT, " %s: ", prompt->question);
	pen__elided(&pen, INK_PLAIN, output__string(&typed), pen__room(&pen) - 1);
	pen__mark(&pen, INK_ACCENT, MARK_CARET);
}

static void explain_missing_symbol(struct session *session, frame_id frame, struct output *out)
{
	if (frame == ID_NONE || frames__symbol(&session->resolver.frames, frame))
		return;

	const struct dso *dso = frames__get(&session->resolver.frames, frame)->dso;

	if (dso) {
		output__text(out, "  no symbol: ");
		output__escaped(out, dso_table__why_unresolved(session->dsos, dso));
	}
}

static void describe_selection(const struct browser *browser, struct output *out)
{
	const struct annotation *annotation = browser->code.annotation;

	if (annotation) {
		const struct annotation_line *line =
			&annotation->lines.items[code_view__current(&browser->code)];

		if (line->location)
			output__printf(out, "%s  ", line->location);
		output__text(out, line->text + strspn(line->text, " "));
	} else if (browser__line(browser)) {
		outline_line__describe(browser__line(browser), &browser->outline_options, out);
		explain_missing_symbol(browser->tally->session,
				       browser__function(browser, browser__line(browser)), out);
	}
}

static int rows_needed(const char *text, int width, int most)
{
	int rows = 1;

	while (rows < most && *(text += text__fitting_length(text, width)))
		rows++;
	return rows;
}

/* A long text flows over several rows, and loses its middle if even those are too few. */
static void draw_status(struct terminal *terminal, int row, int rows, enum ink ink,
			const char *text)
{
	for (int i = 0; i < rows; i++) {
		struct pen pen = pen__at(terminal, row + i);

		pen__text(&pen, ink, " ");

		const size_t length = text__fitting_length(text, pen__room(&pen));

		if (i + 1 < rows)
			pen__text(&pen, ink, text);
		else
			pen__elided(&pen, ink, text, pen__room(&pen));
		text += length;
	}
}

/* Draws the status line and the hints, which give way to a long name. Returns their rows. */
static int draw_footer(struct terminal *terminal, struct browser *browser)
{
	const struct terminal_size size = terminal__size(terminal);
	const bool is_urgent = browser->prompt.purpose || browser->notice.length;
	const int usual_rows = size.rows >= ROWS_FOR_HINTS ? 2 : 1;
	SCRATCH(selection);
	struct pen last = pen__at(terminal, size.rows - 1);

	if (size.rows < ROWS_FOR_STATUS && !is_urgent)
		return 0;
	if (browser->prompt.purpose) {
		draw_prompt(pen__at(terminal, size.rows - usual_rows), &browser->prompt);
		if (usual_rows > 1)
			pen__printf(&last, INK_FAINT, " %s", browser->prompt.advice);
		return usual_rows;
	}
	describe_selection(browser, &selection);

	const char *text = output__string(is_urgent ? &browser->notice : &selection);
	const int text_rows = rows_needed(text, size.columns - 1, size.rows / 3);
	const int rows = MAX(text_rows, usual_rows);

	draw_status(terminal, size.rows - rows, text_rows, is_urgent ? INK_WARNING : INK_STRONG,
		    text);
	if (text_rows < rows)
		draw_hints(last, browser);
	return rows;
}

static void draw_panel_edge(struct pen pen, enum mark left, enum mark right, const char *words)
{
	pen__mark(&pen, INK_ACCENT, left);
	pen__mark(&pen, INK_ACCENT, MARK_HORIZONTAL);
	if (*words)
		pen__printf(&pen, INK_STRONG, " %s ", words);
	for (int rest = pen__room(&pen); rest > 1; rest--)
		pen__mark(&pen, INK_ACCENT, MARK_HORIZONTAL);
	pen__mark(&pen, INK_ACCENT, right);
}

static void draw_panel_line(struct pen pen, const struct panel_line *line, int lead_width,
			    bool is_selected)
{
	pen__mark(&pen, INK_ACCENT, MARK_VERTICAL);

	struct pen inside = { pen.terminal, pen.row, pen.column, pen.end - 1, is_selected };

	pen__printf(&inside, INK_ACCENT, " %-*s", lead_width, line->lead);
	pen__elided(&inside, INK_PLAIN, line->text, pen__room(&inside) - 1);
	pen__pad(&inside, INK_PLAIN, inside.end);
	pen.column = inside.column;
	pen__mark(&pen, INK_ACCENT, MARK_VERTICAL);
}

static void draw_panel(struct terminal *terminal, struct panel *panel)
{
	const struct terminal_size size = terminal__size(terminal);
	struct scroller *scroller = &panel->scroller;
	const int height = MIN((int)panel->lines.count, MAX(size.rows - 2, 1));
	int lead_width = 0, text_width = text__width(panel->title) + 2;

	vector__for_each (line, &panel->lines) {
		lead_width = MAX(lead_width, *line->lead ? text__width(line->lead) + 2 : 0);
		text_width = MAX(text_width, text__width(line->text));
	}
	scroller__set_window(scroller, (size.rows - height) / 2, height);

	const int width = MIN(lead_width + text_width + PANEL_FRAME, size.columns);
	const int left = (size.columns - width) / 2;
	struct pen pen = { terminal, scroller->first_row - 1, left, left + width };

	draw_panel_edge(pen, MARK_TOP_LEFT, MARK_TOP_RIGHT, panel->title);
	for (size_t i = scroller->top; pen.row++, i < scroller__bottom(scroller); i++)
		draw_panel_line(pen, &panel->lines.items[i], lead_width,
				!scroller->has_no_cursor && i == scroller->cursor);
	draw_panel_edge(pen, MARK_BOTTOM_LEFT, MARK_BOTTOM_RIGHT,
			scroller__bottom(scroller) < scroller->count ? "more below" : "");
}

void draw_browser(struct terminal *terminal, struct browser *browser,
		  const struct title_facts *facts)
{
	const struct terminal_size size = terminal__size(terminal);

	terminal__begin(terminal);
	browser->width = size.columns;

	const int title_rows = draw_title(terminal, browser, facts, MAX(size.rows / 4, 1));
	const int first_row = title_rows + 1;
	const int height = size.rows - first_row - draw_footer(terminal, browser);

	scroller__set_window(&browser->scroller, first_row, height);
	scroller__set_window(&browser->code.scroller, first_row, height);
	if (height >= 0 && browser->code.annotation)
		draw_code(terminal, &browser->code);
	else if (height >= 0)
		draw_profile(terminal, browser);
	if (browser->panel.purpose)
		draw_panel(terminal, &browser->panel);
	terminal__show(terminal);
}

void draw_progress(struct terminal *terminal, const char *name, uint64_t done, uint64_t total)
{
	const struct terminal_size size = terminal__size(terminal);
	const int width = MIN(size.columns - SHARE_FIGURE_WIDTH, WIDEST_PROGRESS_BAR);
	const int left = MAX((size.columns - width - SHARE_FIGURE_WIDTH) / 2, 0);
	struct pen pen = { terminal, MAX(size.rows / 2 - 1, 0), left, size.columns };
	SCRATCH(text);

	terminal__begin(terminal);
	output__escaped(&text, name);
	pen__text(&pen, INK_STRONG, "Reading ");
	pen__elided(&pen, INK_STRONG, output__string(&text), pen__room(&pen));
	pen = (struct pen){ terminal, pen.row + 1, left, size.columns };
	if (total) {
		const double part = (double)MIN(done, total) / (double)total;

		pen__text(&pen, INK_FAINT, "[");
		pen__bar(&pen, INK_ACCENT, part, width);
		pen__printf(&pen, INK_FAINT, "] %3d%%", (int)(part * 100));
	} else {
		pen__printf(&pen, INK_FAINT, "%" PRIu64 " MB", done / MEGABYTE);
	}
	terminal__show(terminal);
}
