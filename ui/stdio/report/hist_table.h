/* A histogram as text: a flat table or a hierarchy, with a call graph under each row. */
#pragma once

#include "ui/stdio/report/call_graph.h"
#include "ui/stdio/report/hist_columns.h"

struct table_style {
	struct column_style columns;
	struct call_graph_style call_graph;
	double percent_limit;
	uint64_t max_rows; /* 0 means all */
	uint32_t max_width; /* at which lines of the table are cut; 0 means none */
	bool no_headings;
};

/* The headings and rows of one histogram. */
void hist_table__print(const struct hists *hists, const struct table_style *style,
		       struct output *out);
