#include "ui/export/folded.h"

static int compare_labels(const void *left, const void *right, void *flame)
{
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct flame_label *labels = ((const struct flame *)flame)->labels.items;
	const int order = strcmp(labels[a].name->raw, labels[b].name->raw);

	return order ? order : COMPARE(a, b);
}

/* Each label's place in the order of names, so that paths are sorted without comparing text. */
static uint32_t *rank_labels(const struct flame *flame)
{
	const size_t count = flame->labels.count;
	AUTO_FREE uint32_t *sorted = xcalloc(count, sizeof(*sorted));
	uint32_t *ranks = xcalloc(count, sizeof(*ranks));

	for (size_t i = 0; i < count; i++)
		sorted[i] = i;
	qsort_r(sorted, count, sizeof(*sorted), compare_labels, (void *)flame);
	for (size_t i = 0; i < count; i++)
		ranks[sorted[i]] = i;
	return ranks;
}

static int compare_lines(const void *left, const void *right, void *label_ranks)
{
	const struct label_path a = ((const struct folded_line *)left)->path;
	const struct label_path b = ((const struct folded_line *)right)->path;
	const uint32_t shared = label_path__shared(a, b);
	const uint32_t *ranks = label_ranks;

	if (shared == a.depth || shared == b.depth)
		return COMPARE(a.depth, b.depth);
	return COMPARE(ranks[a.labels[shared]], ranks[b.labels[shared]]);
}

static void lay_out_path(const struct flame *flame, const struct flame_row *row,
			 struct flame_view view, struct u32_vector *path)
{
	const struct label_path stack = label_path__get(&flame->stacks, row->stack);

	path->count = 0;
	if (view.grouping != GROUP_BY_NONE)
		vector__push(path, flame__context(flame, row->context)->groups[view.grouping]);
	for (uint32_t i = 0; i < stack.depth; i++)
		vector__push(path, stack.labels[view.inverted ? stack.depth - 1 - i : i]);
}

void folded__init(struct folded *folded, const struct flame *flame, struct flame_view view)
{
	AUTO_FREE uint32_t *ranks = rank_labels(flame);
	AUTO_VECTOR struct u32_vector path = {};

	*folded = (struct folded){};
	vector__for_each (row, &flame->rows) {
		if (flame__context(flame, row->context)->event != view.event)
			continue;
		lay_out_path(flame, row, view, &path);

		const uint32_t id = intern_table__add(&folded->paths, path.items,
						      path.count * sizeof(uint32_t));

		if (id == folded->lines.count)
			vector__append(&folded->lines)->path = label_path__get(&folded->paths, id);
		for (enum flame_side side = 0; side < FLAME_SIDE_COUNT; side++)
			amount__add(&folded->lines.items[id].weights[side], row->weights[side]);
	}
	if (folded->lines.count)
		qsort_r(folded->lines.items, folded->lines.count, sizeof(struct folded_line),
			compare_lines, ranks);
}

void folded__deinit(struct folded *folded)
{
	vector__deinit(&folded->lines);
	intern_table__deinit(&folded->paths);
}

static void print_name(const struct name *name, struct output *out)
{
	const char *rest = name->text;

	for (const char *separator; (separator = strchr(rest, ';')); rest = separator + 1) {
		output__bytes(out, rest, separator - rest);
		output__char(out, ':');
	}
	output__text(out, rest);
}

void folded__print(const struct folded *folded, const struct flame *flame, struct output *out)
{
	vector__for_each (line, &folded->lines) {
		for (uint32_t i = 0; i < line->path.depth; i++) {
			print_name(flame->labels.items[line->path.labels[i]].name, out);
			output__char(out, i + 1 < line->path.depth ? ';' : ' ');
		}
		output__unsigned(out, line->weights[FLAME_AFTER].period, 0);
		output__char(out, '\n');
	}
}
