#include "util/session/held_samples.h"

struct held_sample *held_sample__new(const struct record *record)
{
	struct held_sample *sample = xmalloc(sizeof(*sample) + record->size);

	*sample = (struct held_sample){ .record = *record };
	sample->record.bytes = sample->bytes;
	if (record->size)
		memcpy(sample->bytes, record->bytes, record->size);
	return sample;
}

void held_sample__delete(struct held_sample *sample)
{
	if (sample)
		vector__deinit(&sample->callchain);
	free(sample);
}

struct held_sample *held_list__pop(struct held_list *list)
{
	struct held_sample *sample = list->first;

	if (sample)
		list->first = sample->next;
	return sample;
}

void held_list__deinit(struct held_list *list)
{
	while (list->first)
		held_sample__delete(held_list__pop(list));
}

void held_list__append(struct held_list *list, struct held_list more)
{
	if (!more.first)
		return;
	if (list->first)
		list->last->next = more.first;
	else
		list->first = more.first;
	list->last = more.last;
}

void held_samples__deinit(struct held_samples *held)
{
	vector__for_each (list, &held->lists)
		held_list__deinit(list);
	vector__deinit(&held->lists);
	id_map__deinit(&held->list_by_key);
}

void held_samples__add(struct held_samples *held, uint64_t key, const struct record *record)
{
	struct held_sample *sample = held_sample__new(record);
	uint32_t index = id_map__get(&held->list_by_key, key);

	sample->key = key;
	if (index == ID_NONE) {
		index = (uint32_t)held->lists.count;
		id_map__set(&held->list_by_key, key, index);
		vector__push(&held->lists, (struct held_list){});
	}
	held_list__append(&held->lists.items[index], (struct held_list){ sample, sample });
	held->count++;
}

struct held_list held_samples__take(struct held_samples *held, uint64_t key)
{
	const uint32_t index = id_map__get(&held->list_by_key, key);

	if (index == ID_NONE)
		return (struct held_list){};

	const struct held_list taken = held->lists.items[index];
	const struct held_list moved = held->lists.items[--held->lists.count];

	held->lists.items[index] = moved;
	id_map__set(&held->list_by_key, moved.first->key, index);
	id_map__remove(&held->list_by_key, key);
	for (const struct held_sample *sample = taken.first; sample; sample = sample->next)
		held->count--;
	return taken;
}

struct held_list held_samples__take_all(struct held_samples *held)
{
	struct held_list all = {};

	vector__for_each (list, &held->lists)
		held_list__append(&all, *list);
	held->lists.count = held->count = 0;
	id_map__deinit(&held->list_by_key);
	return all;
}
