/* The table of perf diff for one event. */
#pragma once

#include "ui/stdio/report/hist_columns.h"
#include "util/hist/comparison.h"

struct diff_style {
	struct column_style columns;
	const char *const *files; /* the name of each side */
	bool periods, formulas;
	bool list_files; /* even if there are only two */
	bool no_headings;
};

void diff__print(const struct comparison *comparison, const struct diff_style *style,
		 struct output *out);

/* Says whether what passed the filters has grown by more than a percentage, beyond noise, and
 * where. */
bool diff__judge(const struct comparison *comparison, const struct diff_style *style, double limit,
		 struct output *out);
