#include "ui/tui/screen/text_fit.h"

#include <limits.h>

struct glyph glyph__at(const char *text)
{
	if ((unsigned char)*text < 0x80)
		return (struct glyph){ *text, *text != '\0', *text != '\0' };

	mbstate_t state = {};
	wchar_t character = 0;
	const size_t size = mbrtowc(&character, text, strnlen(text, MB_LEN_MAX), &state);

	if (size > MB_LEN_MAX)
		return (struct glyph){ L'?', 1, 1 };
	if (wcwidth(character) < 0)
		return (struct glyph){ L'?', size, 1 };
	return (struct glyph){ character, size, wcwidth(character) };
}

int text__width(const char *text)
{
	int width = 0;

	for (struct glyph glyph; (glyph = glyph__at(text)).size; text += glyph.size)
		width += glyph.width;
	return width;
}

size_t text__fitting_length(const char *text, int width)
{
	size_t length = 0;

	for (struct glyph glyph; (glyph = glyph__at(text + length)).size && glyph.width <= width;) {
		length += glyph.size;
		width -= glyph.width;
	}
	return length;
}

/* What is left once 'width' columns are gone, with the accents on the last of them. */
static const char *skip_columns(const char *text, int width)
{
	for (struct glyph glyph; (glyph = glyph__at(text)).size && (width > 0 || !glyph.width);) {
		text += glyph.size;
		width -= glyph.width;
	}
	return text;
}

void text__elide(const char *text, int width, const char *ellipsis, struct output *out)
{
	const int whole = text__width(text), kept = width - text__width(ellipsis);

	if (whole <= width || kept < 2) {
		output__bytes(out, text, text__fitting_length(text, width));
		return;
	}
	output__bytes(out, text, text__fitting_length(text, kept - kept / 2));
	output__text(out, ellipsis);
	output__text(out, skip_columns(text, whole - kept / 2));
}
