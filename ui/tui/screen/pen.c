#include "ui/tui/screen/pen.h"

#include "ui/stdio/report/hist_columns.h"
#include "ui/tui/screen/text_fit.h"

#include <math.h>

static const struct {
	const char *unicode, *plain;
} MARKS[] = {
	[MARK_CLOSED] = { "▸", "+" },	   [MARK_OPEN] = { "▾", "-" },
	[MARK_ELLIPSIS] = { "…", "..." },  [MARK_HORIZONTAL] = { "─", "-" },
	[MARK_VERTICAL] = { "│", "|" },	   [MARK_BRANCH] = { "├", "|" },
	[MARK_TOP_LEFT] = { "┌", "," },	   [MARK_TOP_RIGHT] = { "┐", "." },
	[MARK_BOTTOM_LEFT] = { "└", "`" }, [MARK_BOTTOM_RIGHT] = { "┘", "'" },
	[MARK_UP] = { "↑", "^" },	   [MARK_DOWN] = { "↓", "v" },
	[MARK_TARGET] = { "→", ">" },	   [MARK_CARET] = { "█", "_" },
};

static const char *mark_text(const struct pen *pen, enum mark mark)
{
	return terminal__is_unicode(pen->terminal) ? MARKS[mark].unicode : MARKS[mark].plain;
}

struct pen pen__at(struct terminal *terminal, int row)
{
	return (struct pen){ terminal, row, 0, terminal__size(terminal).columns };
}

static void write_in(struct pen *pen, enum ink ink, const char *text)
{
	pen->column = terminal__write(pen->terminal, pen->row, pen->column, pen->end, ink, text);
}

void pen__text(struct pen *pen, enum ink ink, const char *text)
{
	write_in(pen, pen->is_selected ? INK_SELECTED : ink, text);
}

void pen__printf(struct pen *pen, enum ink ink, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	AUTO_FREE char *text = xvasprintf(format, arguments);

	va_end(arguments);
	pen__text(pen, ink, text);
}

void pen__mark(struct pen *pen, enum ink ink, enum mark mark)
{
	pen__text(pen, ink, mark_text(pen, mark));
}

void pen__pad(struct pen *pen, enum ink ink, int column)
{
	if (column > pen->column)
		pen__printf(pen, ink, "%*s", column - pen->column, "");
}

void pen__elided(struct pen *pen, enum ink ink, const char *text, int width)
{
	SCRATCH(fitted);

	text__elide(text, MIN(width, pen__room(pen)), mark_text(pen, MARK_ELLIPSIS), &fitted);
	pen__text(pen, ink, output__string(&fitted));
}

void pen__bar(struct pen *pen, enum ink ink, double part, int width)
{
	static const char *const EIGHTHS[] = { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	const bool is_unicode = terminal__is_unicode(pen->terminal);
	long left = lround(part * width * 8);

	for (int i = 0; i < width; i++, left -= 8) {
		const long eighths = MIN(MAX(left, 0), 8);
		const char *plain = eighths >= 4 ? "#" : " ";

		write_in(pen, pen->is_selected ? INK_SELECTED_BAR : ink,
			 is_unicode ? EIGHTHS[eighths] : plain);
	}
}

static enum ink share_ink(double percent)
{
	const char *color = share_color(percent);

	if (!color)
		return INK_FAINT;
	return strcmp(color, COLOR_RED) == 0 ? INK_HOT : INK_WARM;
}

void pen__share(struct pen *pen, double percent, int width, double fullest, int bar_width)
{
	pen__printf(pen, share_ink(percent), "%*.2f%%", width - 1, percent);
	if (!bar_width)
		return;
	pen__text(pen, INK_PLAIN, " ");
	pen__bar(pen, share_ink(percent), fullest > 0 ? percent / fullest : 0, bar_width);
}
