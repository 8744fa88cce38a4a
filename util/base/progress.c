#include "util/base/progress.h"

#include "util/base/clock.h"
#include "util/base/output.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST_BAR = 40, FIGURE_WIDTH = 10, MEGABYTE = 1 << 20 };

#define FIRST_DRAWING (300 * NSEC_PER_MSEC)
#define REDRAWING (100 * NSEC_PER_MSEC)
#define ERASE_LINE "\r\033[K"

void progress__init(struct progress *progress, const char *title, const struct log *log)
{
	const bool can_draw = log->stream && !log->quiet && isatty(fileno(log->stream)) &&
			      strcmp(getenv("TERM") ?: "", "dumb") != 0;

	*progress = (struct progress){
		.title = title,
		.terminal = can_draw ? log->stream : NULL,
		.next_drawing = clock__now() + FIRST_DRAWING,
	};
}

void progress__deinit(struct progress *progress)
{
	if (progress->is_drawn) {
		fputs(ERASE_LINE, progress->terminal);
		fflush(progress->terminal);
	}
	progress->is_drawn = false;
}

/* A line that wrapped could not be erased, so the bar takes only the room that there is. */
static int bar_width(const struct progress *progress)
{
	struct winsize size = {};

	if (ioctl(fileno(progress->terminal), TIOCGWINSZ, &size) < 0 || !size.ws_col)
		return WIDEST_BAR;
	return MIN(size.ws_col - (int)strlen(progress->title) - FIGURE_WIDTH, WIDEST_BAR);
}

void progress__update(struct progress *progress, uint64_t done, uint64_t total)
{
	if (!progress->terminal || clock__now() < progress->next_drawing)
		return;
	progress->next_drawing = clock__now() + REDRAWING;

	SCRATCH(line);
	const int width = bar_width(progress);

	if (width < 0)
		return;
	output__printf(&line, ERASE_LINE "%s ", progress->title);
	if (total) {
		const double share = (double)MIN(done, total) / total;
		const int filled = share * width;

		output__char(&line, '[');
		output__repeat(&line, '#', filled);
		output__repeat(&line, ' ', width - filled);
		output__printf(&line, "] %3d%%", (int)(share * 100));
	} else {
		output__unsigned(&line, done / MEGABYTE, 0);
		output__text(&line, " MB");
	}
	fputs(output__string(&line), progress->terminal);
	fflush(progress->terminal);
	progress->is_drawn = true;
}
