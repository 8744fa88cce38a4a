/* A row's call tree as text. */
#pragma once

#include "util/hist/call_tree.h"

enum call_graph_form {
	CALL_GRAPH_HIDDEN,
	CALL_GRAPH_GRAPH,
	CALL_GRAPH_FRACTAL,
	CALL_GRAPH_FLAT,
	CALL_GRAPH_FOLDED,
};

enum call_graph_value { CALL_VALUE_PERCENT, CALL_VALUE_PERIOD, CALL_VALUE_COUNT };

struct call_graph_style {
	enum call_graph_form form;
	struct call_tree_options tree;
	enum call_graph_value value;
	uint64_t print_limit; /* branches or chains for each row; 0 means all */
	const char *separator; /* between folded frames; NULL means ";" */
};

void call_graph__print(const struct hist_row *row, const struct call_graph_style *style,
		       struct output *out);
