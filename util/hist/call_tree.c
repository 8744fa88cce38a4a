#include "util/hist/call_tree.h"

#include "util/hist/row_map.h"

enum { FRAMES_AT_HAND = 8 };

/* What is left of one entry's stack, as it is handed down the tree. */
struct strand {
	const frame_id *beyond; /* the next frame after those at hand */
	uint32_t left;
	uint32_t next; /* the next strand of the same node, or ID_NONE */
	uint64_t period, samples;
	/* The stacks lie all over memory, so their frames are copied a few at a time. */
	frame_id at_hand[FRAMES_AT_HAND];
};

/* A node that may or may not reach the threshold. */
struct branch {
	struct call_node node;
	uint32_t strands; /* the first of those that go on below it */
	uint32_t arrival; /* keeps the order of equals */
};

struct builder {
	struct call_tree *tree;
	struct session *session;
	const struct row_map *index;
	const struct call_tree_options *options;
	uint64_t total;
	VECTOR(struct strand) strands;
	struct u32_vector strands_by_node;
	uint32_t depth; /* of the node that is being expanded */
	VECTOR(struct branch) branches; /* of the node that is being expanded */
	struct id_map branch_by_key;
};

void call_tree__deinit(struct call_tree *tree)
{
	vector__deinit(&tree->nodes);
}

static void builder__deinit(struct builder *builder)
{
	vector__deinit(&builder->strands);
	vector__deinit(&builder->strands_by_node);
	vector__deinit(&builder->branches);
	id_map__deinit(&builder->branch_by_key);
}

static const struct name *source_line(struct session *session, frame_id frame)
{
	return attribute__name_in(ATTRIBUTE_SRCLINE, &session->resolver,
				  &(struct resolved_sample){ .frame = frame });
}

static uint64_t key_of(const struct builder *builder, frame_id frame)
{
	if (builder->options->key == CALL_KEY_ADDRESS)
		return frame;

	const uint64_t function = row_map__function(builder->index, frame);

	if (builder->options->key == CALL_KEY_FUNCTION)
		return function;
	return function << 32 | source_line(builder->session, frame)->id;
}

static inline void copy_frames(struct strand *strand, enum call_order order)
{
	const frame_id *from = strand->beyond;
	const uint32_t count = MIN(strand->left, (uint32_t)FRAMES_AT_HAND);

	for (uint32_t i = 0; i < count; i++)
		strand->at_hand[i] = order == CALL_ORDER_CALLER ? *--from : *from++;
	strand->beyond = from;
}

/*
 * The part of a stack that a row's tree shows: all of it for the row's own samples, and otherwise
 * what lies beyond the row's frame in the chosen direction.
 */
static struct strand strand_of(struct row_map *index, const struct hist_row *row,
			       const struct tally_entry *entry,
			       const struct call_tree_options *options)
{
	const struct tally_path path = tally__path(index->view->tally, entry);
	const bool to_leaf = options->order == CALL_ORDER_CALLER;
	struct strand strand = { .left = path.depth,
				 .period = entry->period,
				 .samples = entry->samples };

	if (options->starts_at_row || row_map__count_others(index, row, &path.frame, 1, false))
		strand.left -= row_map__count_others(index, row, path.stack, path.depth, to_leaf);
	strand.beyond = path.stack + (to_leaf ? strand.left : path.depth - strand.left);
	copy_frames(&strand, options->order);
	return strand;
}

static void renew_frames(struct builder *builder, uint32_t first)
{
	struct strand *strands = builder->strands.items;

	for (uint32_t id = first; id != ID_NONE; id = strands[id].next)
		copy_frames(&strands[id], builder->options->order);
}

static inline void add_strand(struct builder *builder, struct branch *branch, uint32_t id)
{
	struct strand *strand = &builder->strands.items[id];

	branch->node.period += strand->period;
	branch->node.samples += strand->samples;
	if (strand->left) {
		strand->next = branch->strands;
		branch->strands = id;
	} else {
		branch->node.own_period += strand->period;
		branch->node.own_samples += strand->samples;
	}
}

static void add_node(struct builder *builder, const struct branch *branch)
{
	vector__push(&builder->tree->nodes, branch->node);
	vector__push(&builder->strands_by_node, branch->strands);
}

/* A row's entries lie all over the tally. Each step of the way to their frames is fetched in turn.
 */
static void prefetch_stacks(const struct hist_view *view, const uint32_t *entries, size_t left)
{
	enum { STEP = 6 };
	const struct tally *tally = view->tally;
	const struct tally_entry *all = tally->entries.items;

	if (left <= (size_t)3 * STEP)
		return;
	prefetch(&all[entries[(size_t)3 * STEP]]);
	prefetch(&tally->paths.keys.items[all[entries[(size_t)2 * STEP]].path]);
	prefetch(intern_table__key(&tally->paths, all[entries[STEP]].path).bytes);
}

static void add_root(struct builder *builder, const struct hist_row *row)
{
	const struct hist_view *view = row->hists->view;
	struct branch root = { { .frame = ID_NONE, .parent = ID_NONE }, .strands = ID_NONE };
	const uint32_t *entries = NULL;
	const size_t count = row_map__entries(view->index, row, &entries);

	vector__reserve(&builder->strands, count);
	for (size_t i = 0; i < count; i++) {
		prefetch_stacks(view, entries + i, count - i);

		const struct strand strand =
			strand_of(view->index, row, &view->tally->entries.items[entries[i]],
				  builder->options);

		if (strand.left) {
			vector__push(&builder->strands, strand);
			add_strand(builder, &root, builder->strands.count - 1);
		}
	}
	add_node(builder, &root);
}

static struct branch *branch_for(struct builder *builder, uint32_t parent, frame_id frame)
{
	const uint64_t key = key_of(builder, frame);
	uint32_t index = id_map__get(&builder->branch_by_key, key);

	if (index == ID_NONE) {
		index = builder->branches.count;
		id_map__set(&builder->branch_by_key, key, index);
		vector__push(&builder->branches,
			     (struct branch){ { frame, parent }, ID_NONE, index });
	}
	return &builder->branches.items[index];
}

static int compare_branches(const void *left_branch, const void *right_branch)
{
	const struct branch *left = left_branch, *right = right_branch;

	return COMPARE(right->node.period, left->node.period)
		       ?: COMPARE(left->arrival, right->arrival);
}

static uint64_t least_period(const struct call_tree_options *options, uint64_t whole)
{
	return whole * (options->threshold / 100);
}

static void deal_strands(struct builder *builder, uint32_t parent)
{
	const uint32_t first = builder->strands_by_node.items[parent];
	const uint32_t place = builder->depth % FRAMES_AT_HAND;
	struct branch *branch = NULL;
	frame_id last = ID_NONE;

	if (builder->depth && !place)
		renew_frames(builder, first);
	for (uint32_t id = first, next; id != ID_NONE; id = next) {
		struct strand *strand = &builder->strands.items[id];

		if (!branch || strand->at_hand[place] != last)
			branch = branch_for(builder, parent, strand->at_hand[place]);
		last = strand->at_hand[place];
		next = strand->next;
		strand->left--;
		add_strand(builder, branch, id);
	}
}

/* Deals a node's strands out to its branches, and keeps those that are heavy enough. */
static void expand(struct builder *builder, uint32_t parent)
{
	struct call_node node = builder->tree->nodes.items[parent];
	const uint64_t least = least_period(
		builder->options,
		builder->options->relative ? node.period - node.own_period : builder->total);

	builder->branches.count = 0;
	deal_strands(builder, parent);
	vector__sort(&builder->branches, compare_branches);
	node.first_child = builder->tree->nodes.count;
	vector__for_each (branch, &builder->branches) {
		id_map__remove(&builder->branch_by_key, key_of(builder, branch->node.frame));
		if (branch->node.period >= least) {
			add_node(builder, branch);
			node.child_count++;
		} else {
			node.hidden_children++;
		}
	}
	builder->tree->nodes.items[parent] = node;
}

bool call_tree__is_bare(const struct hist_row *row, const struct call_tree_options *options)
{
	return !row->hists->view->tally->options.stacks || !RB_EMPTY(&row->below) ||
	       (!options->relative &&
		row->counts[0].children < least_period(options, hists__total(row->hists, 0)));
}

void call_tree__build(struct call_tree *tree, const struct hist_row *row,
		      const struct call_tree_options *options)
{
	const struct hist_view *view = row->hists->view;
	CLEANUP(builder__deinit)
	struct builder builder = {
		.tree = tree,
		.session = view->session,
		.index = view->index,
		.options = options,
		.total = hists__total(row->hists, 0),
	};

	tree->nodes.count = 0;
	tree->key = options->key;
	if (call_tree__is_bare(row, options)) {
		vector__push(&tree->nodes, (struct call_node){ ID_NONE, ID_NONE });
		return;
	}
	add_root(&builder, row);
	for (uint32_t node = 0; node < tree->nodes.count; builder.depth++) {
		for (const size_t level_end = tree->nodes.count; node < level_end; node++)
			expand(&builder, node);
	}
}

void call_tree__describe(const struct call_tree *tree, const struct call_node *node,
			 struct session *session, struct output *out)
{
	const struct frame frame = *frames__get(&session->resolver.frames, node->frame);

	if (!frames__symbol(&session->resolver.frames, node->frame)) {
		const uint64_t start =
			tree->key == CALL_KEY_FUNCTION
				? frames__function_start(&session->resolver.frames, node->frame)
				: frame.offset;

		output__text(out, start ? "0x" : "");
		output__hex(out, start, 0);
		return;
	}
	output__text(out, frames__symbol_name(&session->resolver.frames, node->frame)->text);
	if (tree->key != CALL_KEY_FUNCTION)
		output__printf(out, " %s", source_line(session, node->frame)->text);
	if (frame.inlined)
		output__text(out, " (inlined)");
}
