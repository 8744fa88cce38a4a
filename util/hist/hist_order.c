#include "util/hist/hist_order.h"

#include "util/base/radix_sort.h"

#define TOP_BIT (1ULL << 63)

struct named_value {
	const char *name;
	uint32_t number; /* in order of arrival */
};

/* One word for each row, by arrival: the lowest goes first. */
struct column {
	const struct hist_key *key; /* NULL for the height: among equals, callers go first */
	uint32_t member; /* of a metric */
	uint64_t *words;
	VECTOR(struct named_value) names;
	struct id_map name_by_value;
};

DEFINE_VECTOR(columns, struct column);

static void columns__deinit(struct columns *columns)
{
	vector__for_each (column, columns) {
		free(column->words);
		vector__deinit(&column->names);
		id_map__deinit(&column->name_by_value);
	}
	vector__deinit(columns);
}

static bool is_number(const struct hist_key *key)
{
	return !key->attribute || key->attribute->is_number;
}

/* There can be as many of these as samples, and none is worth making a name for. */
static bool is_unresolved(struct session *session, const struct hist_key *key, uint64_t value)
{
	return key->attribute->id == ATTRIBUTE_SYMBOL &&
	       !frames__symbol(&session->resolver.frames, value);
}

static int compare_names(const void *left_item, const void *right_item)
{
	const struct named_value *left = left_item, *right = right_item;

	return strcmp(left->name, right->name) ?: COMPARE(left->number, right->number);
}

static uint32_t number_of_name(struct column *column, struct session *session, uint64_t value)
{
	uint32_t number = id_map__get(&column->name_by_value, value);

	if (number == ID_NONE) {
		const struct name *name =
			attribute__describe(column->key->attribute, &session->resolver, value);

		number = column->names.count;
		id_map__set(&column->name_by_value, value, number);
		vector__push(&column->names, (struct named_value){ name->raw, number });
	}
	return number;
}

/*
 * A name stands as its number for now. Unresolved symbols follow the others; where they only break
 * ties they stay in order of arrival, which is also their order in memory.
 */
static uint64_t key_word(struct column *column, const struct hist_row *row)
{
	const struct hist_key *key = column->key;
	const struct hist_view *view = row->hists->view;
	const uint64_t value = row->values[key->slot];

	if (key->level != row->level)
		return TOP_BIT;
	if (is_number(key))
		return value ^ TOP_BIT;
	if (!is_unresolved(view->session, key, value))
		return number_of_name(column, view->session, value);
	if (hist_key__is_metric(&view->options.keys.order.items[0]))
		return TOP_BIT;
	return TOP_BIT | frames__function_start(&view->session->resolver.frames, value);
}

/* Replaces the numbers of names by their alphabetical places. */
static void rank_names(struct column *column, size_t rows)
{
	const size_t count = column->names.count;
	AUTO_FREE uint32_t *ranks = xreallocarray(NULL, count, sizeof(*ranks));

	vector__sort(&column->names, compare_names);
	for (size_t i = 0; i < count; i++)
		ranks[column->names.items[i].number] = i;
	for (size_t i = 0; count && i < rows; i++) {
		if (column->words[i] < TOP_BIT)
			column->words[i] = ranks[column->words[i]];
	}
}

/* NULL if the order does not start with the share of the children. */
static const struct hist_key *last_leading_metric(const struct hist_key_list *keys)
{
	uint32_t count = 0;

	while (count < keys->count && hist_key__is_metric(&keys->items[count]))
		count++;
	return count && keys->items[0].kind == HIST_KEY_CHILDREN ? &keys->items[count - 1] : NULL;
}

static void list_columns(struct columns *columns, const struct hists *hists)
{
	const struct hist_key_list *keys = &hists->view->options.keys.order;
	const struct hist_key *const last_share = last_leading_metric(keys);
	const uint32_t first = hists->view->options.sort_member;

	for (const struct hist_key *key = keys->items; key < keys->items + keys->count; key++) {
		const bool is_metric = hist_key__is_metric(key);

		if (is_metric && first && first < hists->members.count)
			vector__push(columns, (struct column){ key, first });
		for (uint32_t member = 0; member < (is_metric ? hists->members.count : 1); member++)
			vector__push(columns, (struct column){ key, member });
		if (key == last_share)
			vector__push(columns, (struct column){});
	}
	vector__for_each (column, columns)
		column->words = xreallocarray(NULL, hists->by_arrival.count, sizeof(uint64_t));
}

static uint64_t word_of(struct column *column, const struct hist_row *row)
{
	if (!column->key)
		return ~(uint64_t)row->height;
	if (hist_key__is_metric(column->key))
		return ~hist_row__metric(row, column->key->kind, column->member);
	return key_word(column, row);
}

void hist_order__sort(struct hists *hists)
{
	const struct hist_rows *rows = &hists->by_arrival;
	CLEANUP(columns__deinit) struct columns columns = {};
	CLEANUP(radix_sort__deinit) struct radix_sort sort;

	radix_sort__init(&sort, rows->count);
	list_columns(&columns, hists);
	for (size_t i = 0; i < rows->count; i++) {
		const struct hist_row *row = hists__row_by_arrival(hists, i);

		vector__for_each (column, &columns)
			column->words[i] = word_of(column, row);
	}
	for (size_t left = columns.count; left; left--) {
		struct column *column = &columns.items[left - 1];

		rank_names(column, rows->count);
		for (size_t i = 0; i < rows->count; i++)
			sort.items[i].key = column->words[sort.items[i].number];
		radix_sort__run(&sort);
	}
	vector__reserve(&hists->by_place, rows->count);
	for (size_t i = 0; i < rows->count; i++)
		vector__push(&hists->by_place, rows->items[sort.items[i].number]);
}
