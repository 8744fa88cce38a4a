/* The events of a catalog as text, as bare names, or as JSON. */
#pragma once

#include "util/event/names/catalog.h"

struct list_style {
	enum { LIST_TEXT, LIST_NAMES, LIST_JSON } format;
	bool descriptions;
	bool encodings;
};

void list__print(const struct catalog *catalog, const struct list_style *style, struct output *out);
