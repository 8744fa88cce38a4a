/* One view of a flame as distinct paths in order of their names, and the "folded" text of those. */
#pragma once

#include "ui/page/flame.h"

struct flame_view {
	uint32_t event;
	enum flame_grouping grouping;
	bool sums_time; /* a page opens with on- and off-CPU time together */
	bool inverted; /* paths start at the leaf, after the group */
};

struct folded_line {
	struct label_path path;
	struct amount weights[FLAME_SIDE_COUNT];
};

/* A path comes before the longer ones that it begins. */
struct folded {
	VECTOR(struct folded_line) lines;
	struct intern_table paths;
};

void folded__init(struct folded *folded, const struct flame *flame, struct flame_view view);
void folded__deinit(struct folded *folded);

/* "comm;main;leaf PERIOD" for each line. Names are escaped, and a ';' in one becomes ':'. */
void folded__print(const struct folded *folded, const struct flame *flame, struct output *out);
