#include "util/hist/hist_order.h"

#define TOP_BIT (1ULL << 63)

struct named_value {
	const char *name;
	uint64_t value;
};

/* The alphabetical place of each value of the keys that have names. */
struct ranks {
	struct id_map by_slot[HIST_MAX_KEYS];
};

static void ranks__deinit(struct ranks *ranks)
{
	for (size_t slot = 0; slot < HIST_MAX_KEYS; slot++)
		id_map__deinit(&ranks->by_slot[slot]);
}

static bool is_number(const struct hist_key *key)
{
	return !key->attribute || key->attribute->is_number;
}

/* There can be as many of these as samples, and none is worth making a name for. */
static bool is_unresolved(struct session *session, const struct hist_key *key, uint64_t value)
{
	return key->attribute->id == ATTRIBUTE_SYMBOL && !frames__symbol(&session->frames, value);
}

static int compare_names(const void *left_item, const void *right_item)
{
	const struct named_value *left = left_item, *right = right_item;

	return strcmp(left->name, right->name) ?: COMPARE(left->value, right->value);
}

static void rank_values(struct id_map *ranks, const struct hist_key *key,
			struct hist_row *const *rows, size_t count)
{
	AUTO_VECTOR VECTOR(struct named_value) values = {};

	for (size_t i = 0; i < count; i++) {
		struct session *session = rows[i]->hists->view->session;
		const uint64_t value = rows[i]->values[key->slot];

		if (rows[i]->level != key->level || is_unresolved(session, key, value) ||
		    id_map__get(ranks, value) != ID_NONE)
			continue;
		id_map__set(ranks, value, 0);
		vector__push(
			&values,
			(struct named_value){
				attribute__describe(key->attribute, session, value)->raw, value });
	}
	vector__sort(&values, compare_names);
	vector__for_each (named, &values)
		id_map__set(ranks, named->value, named - values.items);
}

/*
 * Unresolved symbols follow the others. Where they only break ties they stay in order of arrival,
 * which is also their order in memory.
 */
static uint64_t key_word(const struct ranks *ranks, const struct hist_key *key,
			 const struct hist_row *row)
{
	const struct hist_view *view = row->hists->view;
	const uint64_t value = row->values[key->slot];

	if (is_number(key))
		return value ^ TOP_BIT;
	if (!is_unresolved(view->session, key, value))
		return id_map__get(&ranks->by_slot[key->slot], value);
	if (hist_key__is_metric(&view->options.keys.order.items[0]))
		return TOP_BIT;
	return TOP_BIT | frames__get(&view->session->frames, value)->offset;
}

static void add_metric_words(struct u64_vector *words, enum hist_key_kind metric,
			     const struct hist_row *row)
{
	const uint32_t first = row->hists->view->options.sort_member;

	if (first && first < row->hists->members.count)
		vector__push(words, ~hist_row__metric(row, metric, first));
	for (uint32_t member = 0; member < row->hists->members.count; member++)
		vector__push(words, ~hist_row__metric(row, metric, member));
}

/* NULL if the order does not start with the share of the children. */
static const struct hist_key *last_leading_metric(const struct hist_key_list *keys)
{
	uint32_t count = 0;

	while (count < keys->count && hist_key__is_metric(&keys->items[count]))
		count++;
	return count && keys->items[0].kind == HIST_KEY_CHILDREN ? &keys->items[count - 1] : NULL;
}

void hist_order__assign(const struct hist_view *view, struct hist_row *const *rows, size_t count,
			struct arena *arena)
{
	const struct hist_key_list *keys = &view->options.keys.order;
	const struct hist_key *const end = keys->items + keys->count;
	const struct hist_key *const last_share = last_leading_metric(keys);
	CLEANUP(ranks__deinit) struct ranks ranks = {};
	AUTO_VECTOR struct u64_vector words = {};

	for (const struct hist_key *key = keys->items; key < end; key++) {
		if (!is_number(key))
			rank_values(&ranks.by_slot[key->slot], key, rows, count);
	}
	for (size_t i = 0; i < count; i++) {
		words.count = 0;
		for (const struct hist_key *key = keys->items; key < end; key++) {
			if (hist_key__is_metric(key))
				add_metric_words(&words, key->kind, rows[i]);
			else if (key->level == rows[i]->level)
				vector__push(&words, key_word(&ranks, key, rows[i]));
			/* Among rows of the same weight, callers go first. */
			if (key == last_share)
				vector__push(&words, ~(uint64_t)rows[i]->height);
		}
		vector__push(&words, rows[i]->id);
		rows[i]->order = arena__copy(arena, words.items, words.count * sizeof(uint64_t));
	}
}
