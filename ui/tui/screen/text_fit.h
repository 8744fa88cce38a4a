/* Measures and shortens escaped text by the columns that it takes on a terminal. */
#pragma once

#include "util/base/output.h"

#include <wchar.h>

/* A byte that the locale cannot show is a question mark. */
struct glyph {
	wchar_t character;
	int size; /* in bytes; 0 at the end of the text */
	int width;
};

struct glyph glyph__at(const char *text);

int text__width(const char *text);
/* How many leading bytes fit into 'width' columns. */
size_t text__fitting_length(const char *text, int width);
/* Appends at most 'width' columns: if the text is longer, 'ellipsis' replaces its middle. */
void text__elide(const char *text, int width, const char *ellipsis, struct output *out);
