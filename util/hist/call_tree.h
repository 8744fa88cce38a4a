/*
 * The call tree of one row, built on demand from the stacks that were merged into it. Branches
 * below the threshold are never built. Nothing here recurses, however deep the stacks are.
 */
#pragma once

#include "util/hist/hists.h"

enum call_order {
	CALL_ORDER_CALLEE, /* from a function to its callers */
	CALL_ORDER_CALLER, /* from a function to those that it calls */
};

enum call_key { CALL_KEY_FUNCTION, CALL_KEY_ADDRESS, CALL_KEY_SRCLINE };

struct call_tree_options {
	enum call_order order;
	enum call_key key; /* what makes two frames the same node */
	double threshold; /* in percent of the histogram's total, ... */
	bool relative; /* ... or of all the branches that leave the same node */
	bool starts_at_row; /* even for the row's own samples, leave out how it was reached */
};

struct call_node {
	frame_id frame; /* one of those that it stands for; ID_NONE in the root */
	uint32_t parent;
	uint32_t first_child, child_count; /* consecutive nodes, the heaviest first */
	uint32_t hidden_children; /* those below the threshold */
	uint64_t period, samples; /* of the stacks that pass through it or end in it */
	uint64_t own_period, own_samples; /* of those that end in it */
};

/* Node 0 is the root, which stands for the row. A zeroed tree may be built, and built again. */
struct call_tree {
	VECTOR(struct call_node) nodes;
	enum call_key key;
};

void call_tree__deinit(struct call_tree *tree);

/* True for most rows of a large profile: it is plain at a glance that the tree is a root alone. */
bool call_tree__is_bare(const struct hist_row *row, const struct call_tree_options *options);
/* The first call on a view indexes its stacks by row; later ones cost only the row's own stacks. */
void call_tree__build(struct call_tree *tree, const struct hist_row *row,
		      const struct call_tree_options *options);

/* Appends what a node is called: its function, with what its key adds; escaped. */
void call_tree__describe(const struct call_tree *tree, const struct call_node *node,
			 struct session *session, struct output *out);
