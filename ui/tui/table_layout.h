/* Shares out the width of the screen among the columns of a profile. */
#pragma once

#include "ui/tui/outline.h"

enum { TABLE_MARGIN = 2, COLUMN_GAP = 2 };

struct table_column {
	const struct hist_key *key;
	int width; /* for a metric, that of one member's figure */
	int bar_width; /* after each figure of a share, and a space; or 0 */
};

struct table_layout {
	struct table_column columns[HIST_MAX_KEYS]; /* in a hierarchy, only the metrics */
	uint32_t count;
	uint32_t members;
	double fullest; /* the percentage that fills a bar */
};

/* Measures the first lines and those from 'top' on, so that scrolling seldom moves a column. */
void table_layout__init(struct table_layout *layout, const struct hists *hists,
			const struct outline *outline, const struct column_style *style, size_t top,
			int width);

/* All members and their bars together. */
int table_layout__width(const struct table_layout *layout, const struct table_column *column);

static inline bool table_column__is_share(const struct table_column *column)
{
	return hist_key__is_share(column->key);
}
