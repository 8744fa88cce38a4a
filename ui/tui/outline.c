#include "ui/tui/outline.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FOLD_BITS = 2, FOLD_MASK = 3 };

/* However light a row is, its tree shows the branches that make up this much of it. */
#define NOTABLE_PART 0.05

/* What a line hands down to those below it. */
struct ancestry {
	uint64_t identity;
	uint32_t line;
	uint32_t all_open_since; /* the change that opened everything below, or 0 */
	bool matches; /* the search */
};

struct pending_branch {
	struct ancestry above;
	uint32_t node, depth;
	bool is_last;
};

struct builder {
	struct outline *outline;
	const struct outline_options *options;
	struct call_tree tree;
	VECTOR(struct pending_branch) pending;
	struct output text;
};

void outline__deinit(struct outline *outline)
{
	vector__deinit(&outline->lines);
	id_map__deinit(&outline->folds);
}

static void builder__deinit(struct builder *builder)
{
	call_tree__deinit(&builder->tree);
	vector__deinit(&builder->pending);
	output__deinit(&builder->text);
}

void outline__set_fold(struct outline *outline, const struct outline_line *line, enum fold fold)
{
	/* Change 1 is that of outline__set_all(). */
	outline->changes = MAX(outline->changes, 1) + 1;
	id_map__set(&outline->folds, line->identity, outline->changes << FOLD_BITS | fold);
}

void outline__set_all(struct outline *outline, bool open)
{
	id_map__deinit(&outline->folds);
	outline->all_open = open;
}

uint32_t outline__find(const struct outline *outline, uint64_t identity)
{
	for (size_t i = 0; i < outline->lines.count; i++) {
		if (outline->lines.items[i].identity == identity)
			return i;
	}
	return ID_NONE;
}

static void describe_row(const struct hist_row *row, const struct column_style *style,
			 struct output *out)
{
	const struct hist_key_list *keys = &row->hists->view->options.keys.distinct;
	const size_t start = out->length;

	for (const struct hist_key *key = keys->items; key < keys->items + keys->count; key++) {
		if (key->level != row->level)
			continue;
		if (out->length > start)
			output__text(out, "  ");

		const size_t cell = out->length;

		hist_key__format(key, row, style, out);

		const size_t padding = strspn(output__string(out) + cell, " ");

		out->length -= padding;
		memmove(out->data + cell, out->data + cell + padding, out->length - cell);
	}
}

void outline_line__describe(const struct outline_line *line, const struct outline_options *options,
			    struct output *out)
{
	if (line->depth)
		call_tree__describe(&(struct call_tree){ .key = options->tree.key }, &line->call,
				    line->row->hists->view->session, out);
	else
		describe_row(line->row, options->style, out);
}

/* The latest word on a line holds: its own, or that of a line above which opened everything. */
static enum fold fold_of(const struct outline *outline, struct ancestry *ancestry, bool is_open)
{
	const uint32_t setting = id_map__get(&outline->folds, ancestry->identity);

	if (setting == ID_NONE || setting >> FOLD_BITS < ancestry->all_open_since)
		return is_open || ancestry->all_open_since ? FOLD_OPEN : FOLD_CLOSED;
	if ((setting & FOLD_MASK) == FOLD_ALL_OPEN)
		ancestry->all_open_since = setting >> FOLD_BITS;
	return (setting & FOLD_MASK) == FOLD_CLOSED ? FOLD_CLOSED : FOLD_OPEN;
}

/* Not by its id, which a live profile changes now and then. */
static uint64_t identity_of_frame(struct frames *frames, frame_id id, bool by_function,
				  uint64_t seed)
{
	const struct name *name = frames__symbol_name(frames, id);
	const uint64_t start = frames__function_start(frames, id);
	const struct frame *frame = frames__get(frames, id);
	const uint64_t words[] = { (uintptr_t)frame->dso, by_function ? start : frame->offset,
				   (uintptr_t)name, frame->inlined };

	return XXH3_64bits_withSeed(words, sizeof(words), seed);
}

static uint64_t identity_of_call(const struct builder *builder, const struct hist_row *row,
				 const struct call_node *node, uint64_t above)
{
	return identity_of_frame(&row->hists->view->session->resolver.frames, node->frame,
				 builder->tree.key == CALL_KEY_FUNCTION, above);
}

static uint64_t identity_of_row(const struct hist_row *row, uint64_t identity)
{
	const struct hist_view *view = row->hists->view;
	const struct hist_key_list *keys = &view->options.keys.distinct;

	for (uint32_t i = 0; i < keys->count; i++) {
		const struct hist_key *key = &keys->items[i];

		if (key->attribute && key->attribute->id == ATTRIBUTE_SYMBOL &&
		    key->level <= row->level)
			identity = identity_of_frame(&view->session->resolver.frames,
						     (frame_id)row->values[i], true, identity);
		else
			identity = XXH3_64bits_withSeed(&row->values[i], sizeof(*row->values),
							identity);
	}
	return identity;
}

/* The heaviest goes on last, so that it is taken first. */
static void push_branches(struct builder *builder, const struct call_node *node,
			  struct ancestry above, uint32_t depth)
{
	for (uint32_t i = node->child_count; i-- > 0;)
		vector__push(&builder->pending,
			     (struct pending_branch){ above, node->first_child + i, depth,
						      i + 1 == node->child_count });
}

static bool continues_below(const struct call_tree *tree, const struct call_node *node)
{
	return node->child_count == 1 &&
	       tree->nodes.items[node->first_child].period == node->period;
}

static void add_branch(struct builder *builder, const struct hist_row *row,
		       struct pending_branch branch)
{
	const struct call_node *nodes = builder->tree.nodes.items, *node = &nodes[branch.node];
	struct outline *outline = builder->outline;
	struct ancestry ancestry = branch.above;

	ancestry.identity = identity_of_call(builder, row, node, ancestry.identity);
	ancestry.line = outline->lines.count;

	struct outline_line line = {
		.identity = ancestry.identity,
		.row = row,
		.parent = branch.above.line,
		.depth = branch.depth,
		.is_last = branch.is_last,
		.call = *node,
		.parent_period = nodes[node->parent].period,
	};

	if (node->child_count)
		line.fold = fold_of(outline, &ancestry, nodes[node->parent].child_count == 1);
	vector__push(&outline->lines, line);
	if (line.fold != FOLD_OPEN)
		return;
	line.fold = FOLD_NONE;
	line.parent = ancestry.line;
	line.continues = true;
	while (continues_below(&builder->tree, node)) {
		node = &nodes[node->first_child];
		ancestry.identity = identity_of_call(builder, row, node, ancestry.identity);
		line.identity = ancestry.identity;
		line.call = *node;
		vector__push(&outline->lines, line);
	}
	push_branches(builder, node, ancestry, branch.depth + 1);
}

/* A tree that starts with the function of its row need not repeat it. */
static const struct call_node *trunk_of(const struct call_tree *tree, const struct hist_row *row)
{
	const struct hist_view *view = row->hists->view;
	const struct hist_key *symbol = hist_keys__find(&view->options.keys, ATTRIBUTE_SYMBOL);
	const struct call_node *root = tree->nodes.items, *first = root + root->first_child;

	if (symbol && tree->key == CALL_KEY_FUNCTION && root->child_count == 1 &&
	    frames__function(&view->session->resolver.frames, first->frame) ==
		    row->values[symbol->slot])
		return first;
	return root;
}

static void add_calls(struct builder *builder, const struct hist_row *row, struct ancestry ancestry)
{
	struct call_tree_options options = builder->options->tree;

	if (!options.relative)
		options.threshold = MAX(MIN(options.threshold, hist_row__share(row) * NOTABLE_PART),
					MIN(options.threshold, builder->options->percent_limit));
	call_tree__build(&builder->tree, row, &options);
	push_branches(builder, trunk_of(&builder->tree, row), ancestry, 1);
	while (builder->pending.count)
		add_branch(builder, row, builder->pending.items[--builder->pending.count]);
}

static bool matches(struct builder *builder, const struct hist_row *row)
{
	builder->text.length = 0;
	describe_row(row, builder->options->style, &builder->text);
	return strcasestr(output__string(&builder->text), builder->options->search);
}

/* This and add_rows() recurse once for each level of a hierarchy. */
static bool has_match_below(struct builder *builder, const struct hist_row *parent)
{
	for (const struct hist_row *row = hist_tree__first(&parent->below); row;
	     row = hist_row__next(row)) {
		if (matches(builder, row) || has_match_below(builder, row))
			return true;
	}
	return false;
}

static void add_rows(struct builder *builder, const struct hist_tree *rows, struct ancestry above);

static bool add_row(struct builder *builder, const struct hist_row *row, struct ancestry above)
{
	const struct outline_options *options = builder->options;
	const bool has_rows = !RB_EMPTY(&row->below);
	struct outline *outline = builder->outline;
	struct ancestry ancestry = {
		.identity = identity_of_row(row, above.identity),
		.line = outline->lines.count,
		.all_open_since = above.all_open_since,
		.matches = above.matches || matches(builder, row),
	};
	struct outline_line line = { ancestry.identity, row, above.line };

	if (!ancestry.matches && !has_match_below(builder, row))
		return false;
	/* Opening everything leaves out the trees of the long tail of light rows. */
	if (!has_rows && hist_row__share(row) < options->tree.threshold)
		ancestry.all_open_since = 0;
	if (has_rows || options->has_calls)
		line.fold = fold_of(outline, &ancestry, !ancestry.matches);
	vector__push(&outline->lines, line);
	if (line.fold == FOLD_OPEN && has_rows)
		add_rows(builder, &row->below, ancestry);
	else if (line.fold == FOLD_OPEN)
		add_calls(builder, row, ancestry);
	return true;
}

static void add_rows(struct builder *builder, const struct hist_tree *rows, struct ancestry above)
{
	const struct outline_options *options = builder->options;
	uint64_t room = above.line == ID_NONE && options->max_rows ? options->max_rows : UINT64_MAX;

	for (const struct hist_row *row = hist_tree__first(rows); row && room;
	     row = hist_row__next(row)) {
		if (hist_row__share(row) >= options->percent_limit)
			room -= add_row(builder, row, above);
	}
}

void outline__build(struct outline *outline, const struct hists *hists,
		    const struct outline_options *options)
{
	CLEANUP(builder__deinit)
	struct builder builder = { outline, options, .text = OUTPUT_MEMORY };

	outline->lines.count = 0;
	if (hists)
		add_rows(&builder, &hists->rows,
			 (struct ancestry){ .line = ID_NONE,
					    .all_open_since = outline->all_open,
					    .matches = !*options->search });
}
