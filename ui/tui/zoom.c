#include "ui/tui/zoom.h"

#include "util/hist/row_map.h"

struct finder {
	struct zoom_choices *choices;
	const struct attribute *attribute;
	const struct hist_view *view;
	struct id_map choice_by_value;
};

const char *zoom__kind(const struct attribute *attribute)
{
	switch (attribute->id) {
	case ATTRIBUTE_TID:
		return "Thread";
	case ATTRIBUTE_DSO:
		return "DSO";
	case ATTRIBUTE_USER:
		return "UID";
	default:
		return attribute->heading;
	}
}

static const struct name *label_of(const struct finder *finder, uint32_t context, uint64_t value)
{
	const struct resolved_sample *sample =
		&finder->view->tally->contexts.all.items[context].sample;
	struct session *session = finder->view->session;

	if (finder->attribute->id == ATTRIBUTE_TID)
		return names__format(&session->names, "%s (%d)", sample->comm->raw, sample->tid);
	return attribute__describe(finder->attribute, &session->resolver, value);
}

static void add(struct finder *finder, uint32_t context, frame_id frame, uint64_t period)
{
	const uint64_t value = tally__value(finder->view->tally, finder->attribute, context, frame);
	uint32_t index = id_map__get(&finder->choice_by_value, value);

	if (index == ID_NONE) {
		index = finder->choices->count;
		id_map__set(&finder->choice_by_value, value, index);
		vector__append(finder->choices)->zoom =
			(struct hist_zoom){ finder->attribute, value };
	}

	struct zoom_choice *choice = &finder->choices->items[index];

	/* A thread that has called exec goes by the name that it was mostly sampled with. */
	if (period >= choice->period)
		choice->label = label_of(finder, context, value);
	choice->period += period;
}

/* Whether all that was merged into a row lies in the same object as its own frame. */
static bool has_one_object(const struct hist_row *row)
{
	const struct hist_keys *keys = &row->hists->view->options.keys;

	return hist_keys__find(keys, ATTRIBUTE_DSO) || hist_keys__find(keys, ATTRIBUTE_SYMBOL);
}

/* Recurses once for each level of a hierarchy. */
static void add_row(struct finder *finder, const struct hist_row *row)
{
	const struct tally *tally = finder->view->tally;
	const uint32_t *entries = NULL;

	if (!RB_EMPTY(&row->below)) {
		for (const struct hist_row *below = hist_tree__first(&row->below); below;
		     below = hist_row__next(below))
			add_row(finder, below);
		return;
	}

	const size_t count = row_map__entries(finder->view->index, row, &entries);

	/* Only the first event of a group has its entries listed. */
	if (!count)
		add(finder, row->context, row->frame, 0);
	for (size_t i = 0; i < count; i++) {
		const struct tally_entry *entry = &tally->entries.items[entries[i]];

		add(finder, entry->context,
		    has_one_object(row) ? row->frame : tally__path(tally, entry).frame,
		    entry->period);
	}
}

static int compare_choices(const void *left_choice, const void *right_choice)
{
	const struct zoom_choice *left = left_choice, *right = right_choice;

	return COMPARE(right->period, left->period) ?: strcmp(left->label->raw, right->label->raw);
}

void zoom_choices__find(struct zoom_choices *choices, const struct hist_row *row,
			const struct attribute *attribute)
{
	struct finder finder = { choices, attribute, row->hists->view };

	choices->count = 0;
	add_row(&finder, row);
	id_map__deinit(&finder.choice_by_value);
	vector__sort(choices, compare_choices);
}
