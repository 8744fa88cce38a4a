/*
 * A histogram as a list of lines: its rows, the rows below those that are open in a hierarchy, and
 * the open branches of their call trees. A line has an identity that outlasts the view, so that
 * what is open stays open when the profile is refreshed. A zeroed outline is empty.
 */
#pragma once

#include "ui/stdio/report/hist_columns.h"
#include "util/hist/call_tree.h"

enum fold { FOLD_NONE, FOLD_CLOSED, FOLD_OPEN, FOLD_ALL_OPEN };

struct outline_line {
	uint64_t identity;
	const struct hist_row *row; /* for a call, the row whose tree it is in */
	uint32_t parent; /* the line that folds it away, or ID_NONE */
	enum fold fold; /* never FOLD_ALL_OPEN */

	/* Only for a call. */
	uint32_t depth; /* of its branch, from 1; 0 for a row */
	bool continues; /* the line above is in the same branch, and has the same share */
	bool is_last; /* its branch has no sibling after it */
	struct call_node call;
	uint64_t parent_period;
};

struct outline_options {
	const struct column_style *style;
	double percent_limit;
	uint64_t max_rows; /* at the top level; 0 means all */
	const char *search; /* what a row must hold, in any letter case; may be empty */
	bool has_calls;
	struct call_tree_options tree;
};

struct outline {
	VECTOR(struct outline_line) lines;
	struct id_map folds; /* by identity: when it was set, then the enum fold in two bits */
	uint32_t changes;
	bool all_open;
};

void outline__deinit(struct outline *outline);

/* The lines are valid while the view is. 'hists' may be NULL. */
void outline__build(struct outline *outline, const struct hists *hists,
		    const struct outline_options *options);

/* Both take effect with the next build. */
void outline__set_fold(struct outline *outline, const struct outline_line *line, enum fold fold);
void outline__set_all(struct outline *outline, bool open);

/* The index of a line, or ID_NONE. */
uint32_t outline__find(const struct outline *outline, uint64_t identity);

/* Appends what a line stands for, in full: the keys of a row, or the function of a call. */
void outline_line__describe(const struct outline_line *line, const struct outline_options *options,
			    struct output *out);
