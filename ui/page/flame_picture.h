/* A flame graph as an interactive page or as a static drawing. */
#pragma once

#include "ui/export/folded.h"

struct flame_picture {
	struct flame *flame;
	struct flame_view view; /* on a page, the one that it opens with */
	const char *title, *subtitle; /* not escaped */
};

/* One HTML file that refers to nothing outside itself. */
void flame_picture__write_page(const struct flame_picture *picture, struct output *out);
void flame_picture__write_svg(const struct flame_picture *picture, struct output *out);
