#include "ui/stdio/report/call_graph.h"

#include "ui/stdio/report/hist_columns.h"

enum { MARGIN = 12, STEM_WIDTH = 3, BRANCH_WIDTH = 10, FLAT_MARGIN = 11, FLAT_FRAME_MARGIN = 16 };

/* The branches of one node, while they are being printed. */
struct fork {
	const struct call_node *node;
	uint32_t printed;
	uint64_t whole; /* the period that is 100% for its branches */
	uint64_t remaining_period, remaining_samples; /* not yet shown by one of them */
};

struct printer {
	struct call_tree tree;
	const struct hist_row *row;
	const struct call_graph_style *style;
	struct output *out;
	struct output prefix; /* the margin, and a rail for each open fork but the innermost */
	VECTOR(struct fork) forks;
};

static void printer__deinit(struct printer *printer)
{
	call_tree__deinit(&printer->tree);
	output__deinit(&printer->prefix);
	vector__deinit(&printer->forks);
}

static const struct call_node *child_of(const struct printer *printer, const struct call_node *node,
					uint32_t index)
{
	return &printer->tree.nodes.items[node->first_child + index];
}

/* The node that takes all of this one's stacks further, if there is one: the two form a chain. */
static const struct call_node *heir_of(const struct printer *printer, const struct call_node *node)
{
	return node->child_count == 1 && !node->hidden_children && !node->own_period
		       ? child_of(printer, node, 0)
		       : NULL;
}

static void print_name(struct printer *printer, const struct call_node *node)
{
	call_tree__describe(&printer->tree, node, printer->row->hists->view->session, printer->out);
}

static void print_value(struct printer *printer, uint64_t period, uint64_t samples, uint64_t whole)
{
	if (printer->style->value == CALL_VALUE_PERCENT)
		share__print(whole ? 100.0 * period / whole : 0, 0, printer->out);
	else
		output__unsigned(printer->out,
				 printer->style->value == CALL_VALUE_PERIOD ? period : samples, 0);
}

static void start_line(struct printer *printer, const char *text)
{
	output__bytes(printer->out, printer->prefix.data, printer->prefix.length);
	output__text(printer->out, text);
}

/* Finishes the line with the node's name, lists the rest of its chain, and returns the last. */
static const struct call_node *print_chain(struct printer *printer, const struct call_node *node)
{
	for (;;) {
		const struct call_node *heir = heir_of(printer, node);

		print_name(printer, node);
		output__char(printer->out, '\n');
		if (!heir)
			return node;
		start_line(printer, "");
		node = heir;
	}
}

static bool is_fractal(const struct printer *printer)
{
	return printer->style->form == CALL_GRAPH_FRACTAL;
}

static void open_fork(struct printer *printer, const struct call_node *node, uint64_t period,
		      uint64_t samples)
{
	vector__push(&printer->forks,
		     (struct fork){
			     .node = node,
			     .whole = is_fractal(printer) ? period
							  : hists__total(printer->row->hists, 0),
			     .remaining_period = period,
			     .remaining_samples = samples,
		     });
}

static void print_branch(struct printer *printer, struct fork *fork)
{
	const struct call_node *branch = child_of(printer, fork->node, fork->printed++);

	fork->remaining_period -= branch->period;
	fork->remaining_samples -= branch->samples;

	const bool goes_on = fork->printed < fork->node->child_count ||
			     (is_fractal(printer) && fork->remaining_period);

	start_line(printer, "|          \n");
	start_line(printer, goes_on ? "|--" : " --");
	print_value(printer, branch->period, branch->samples, fork->whole);
	output__text(printer->out, "--");
	output__char(&printer->prefix, goes_on ? '|' : ' ');
	output__repeat(&printer->prefix, ' ', BRANCH_WIDTH);
	branch = print_chain(printer, branch);
	open_fork(printer, branch, branch->period - branch->own_period,
		  branch->samples - branch->own_samples);
}

static void close_fork(struct printer *printer, const struct fork *fork)
{
	if (is_fractal(printer) && fork->remaining_period &&
	    fork->remaining_period != fork->whole) {
		start_line(printer, " --");
		print_value(printer, fork->remaining_period, fork->remaining_samples, fork->whole);
		output__text(printer->out, "--[...]\n");
	}
	if (--printer->forks.count)
		printer->prefix.length -= 1 + BRANCH_WIDTH;
}

/* A first chain that holds all of the row needs no figure. Returns its last node. */
static const struct call_node *print_stem(struct printer *printer, const struct call_node *node)
{
	if (printer->row->hists->view->options.keys.starts_with_symbol) {
		if (!heir_of(printer, node))
			return node;
		node = heir_of(printer, node);
	}
	start_line(printer, "|\n");
	start_line(printer, "---");
	output__repeat(&printer->prefix, ' ', STEM_WIDTH);
	return print_chain(printer, node);
}

static void print_graph(struct printer *printer)
{
	const struct call_node *node = printer->tree.nodes.items;
	const uint64_t limit = printer->style->print_limit ?: UINT64_MAX;
	const uint64_t period = printer->row->counts[0].children;

	output__repeat(&printer->prefix, ' ', MARGIN);
	if (node->child_count == 1 && child_of(printer, node, 0)->period == period)
		node = print_stem(printer, child_of(printer, node, 0));
	open_fork(printer, node, period, printer->tree.nodes.items[0].samples);

	const bool has_lines = node->child_count || printer->prefix.length > MARGIN;

	while (printer->forks.count) {
		struct fork *fork = vector__last(&printer->forks);

		if (fork->printed < MIN(fork->node->child_count, limit))
			print_branch(printer, fork);
		else
			close_fork(printer, fork);
	}
	if (has_lines)
		output__char(printer->out, '\n');
}

DEFINE_VECTOR(node_list, const struct call_node *);

static int compare_ends(const void *left_item, const void *right_item)
{
	const struct call_node *const *left = left_item, *const *right = right_item;

	return COMPARE((*right)->own_period, (*left)->own_period) ?: COMPARE(*left, *right);
}

/* The nodes in which enough stacks end, the heaviest first. */
static void list_ends(const struct printer *printer, struct node_list *ends)
{
	const uint64_t least =
		hists__total(printer->row->hists, 0) * (printer->style->tree.threshold / 100);

	vector__for_each (node, &printer->tree.nodes) {
		if (node->own_period && node->own_period >= least)
			vector__push(ends, node);
	}
	vector__sort(ends, compare_ends);
	if (printer->style->print_limit)
		ends->count = MIN(ends->count, printer->style->print_limit);
}

/* The names from the root down to a node. */
static void print_path(struct printer *printer, const struct call_node *end, const char *separator)
{
	AUTO_VECTOR struct node_list path = {};

	for (; end->parent != ID_NONE; end = &printer->tree.nodes.items[end->parent])
		vector__push(&path, end);
	while (path.count) {
		print_name(printer, path.items[--path.count]);
		output__text(printer->out, path.count ? separator : "\n");
	}
}

static void print_paths(struct printer *printer)
{
	const uint64_t total = hists__total(printer->row->hists, 0);
	AUTO_FREE char *new_line = xasprintf("\n%*s", FLAT_FRAME_MARGIN, "");
	AUTO_VECTOR struct node_list ends = {};

	list_ends(printer, &ends);
	vector__for_each (end, &ends) {
		if (printer->style->form == CALL_GRAPH_FOLDED) {
			print_value(printer, (*end)->own_period, (*end)->own_samples, total);
			output__char(printer->out, ' ');
			print_path(printer, *end, printer->style->separator ?: ";");
			continue;
		}
		output__repeat(printer->out, ' ', FLAT_MARGIN);
		print_value(printer, (*end)->period, (*end)->samples, total);
		output__text(printer->out, new_line);
		print_path(printer, *end, new_line);
		output__char(printer->out, '\n');
	}
}

void call_graph__print(const struct hist_row *row, const struct call_graph_style *style,
		       struct output *out)
{
	if (style->form == CALL_GRAPH_HIDDEN || call_tree__is_bare(row, &style->tree))
		return;

	CLEANUP(printer__deinit)
	struct printer printer = {
		.row = row,
		.style = style,
		.out = out,
		.prefix = OUTPUT_MEMORY,
	};

	call_tree__build(&printer.tree, row, &style->tree);
	if (!printer.tree.nodes.items[0].child_count)
		return;
	if (style->form == CALL_GRAPH_GRAPH || style->form == CALL_GRAPH_FRACTAL)
		print_graph(&printer);
	else
		print_paths(&printer);
}
