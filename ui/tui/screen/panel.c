#include "ui/tui/screen/panel.h"

#include "ui/tui/screen/text_fit.h"

void panel__open(struct panel *panel, enum panel_purpose purpose, const char *title)
{
	panel__close(panel);
	panel->purpose = purpose;
	panel->title = title;
	panel->scroller.has_no_cursor = purpose == PANEL_TEXT;
}

void panel__close(struct panel *panel)
{
	vector__for_each (line, &panel->lines) {
		free(line->lead);
		free(line->text);
	}
	vector__deinit(&panel->lines);
	*panel = (struct panel){};
}

struct panel_line *panel__add(struct panel *panel, const char *lead, const char *text)
{
	vector__push(&panel->lines, (struct panel_line){ xstrdup(lead), xstrdup(text) });
	scroller__set_count(&panel->scroller, panel->lines.count);
	return vector__last(&panel->lines);
}

static size_t first_piece(const char *text, int width)
{
	const size_t fitting = text__fitting_length(text, width);
	const char *space = text[fitting] ? memrchr(text, ' ', fitting + 1) : NULL;

	return space ? (size_t)(space - text) : MAX(fitting, (size_t)glyph__at(text).size);
}

void panel__add_wrapped(struct panel *panel, const char *text, int width)
{
	CLEANUP(text_list__deinit) struct text_list paragraphs = {};

	text_list__split(&paragraphs, text, "\n");
	vector__for_each (paragraph, &paragraphs) {
		for (const char *rest = *paragraph; *rest; rest += strspn(rest, " ")) {
			AUTO_FREE char *piece = xstrndup(rest, first_piece(rest, width));

			panel__add(panel, "", piece);
			rest += strlen(piece);
		}
	}
}
