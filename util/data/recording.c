#include "util/data/recording.h"

#include "util/data/event_name.h"

void recording__deinit(struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		free((*event)->name);
		free((*event)->group_name);
		vector__deinit(&(*event)->ids);
		free(*event);
	}
	vector__deinit(&recording->events);
	id_map__deinit(&recording->event_by_id);
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		free(recording->features[i].bytes);
	free(recording->hostname);
	free(recording->os_release);
	free(recording->version);
	free(recording->arch);
	free(recording->cpu_description);
	free(recording->cpu_id);
	wall_clock__deinit(&recording->clock);
	text_list__deinit(&recording->command_line);
	text_list__deinit(&recording->superseded);
	vector__for_each (build_id, &recording->build_ids)
		free(build_id->path);
	vector__deinit(&recording->build_ids);
	*recording = (struct recording){};
}

struct error *recording__add_event(struct recording *recording, const void *attr, size_t size,
				   struct recorded_event **added)
{
	if (size < PERF_ATTR_SIZE_VER0)
		return error__new("an event's attributes take %zu bytes, too few to be valid",
				  size);
	if (recording->takes_no_more_events)
		return error__new(
			"it adds an event among its samples, and so can only be read alone");
	if (recording->events.count >= MAX_EVENTS)
		return error__new("there are more events than the limit of %d", MAX_EVENTS);

	struct recorded_event *event = xcalloc(1, sizeof(*event));

	memcpy(&event->attr, attr, MIN(size, sizeof(event->attr)));
	sample_plan__init(&event->plan, &event->attr);
	event->index = event->leader = (uint32_t)recording->events.count;
	event->group_size = 1;
	event->last_wanted = UINT64_MAX;
	event->merged = event;
	event->name = event_name__from_attr(&event->attr);
	vector__push(&recording->events, event);
	if (added)
		*added = event;
	return NULL;
}

struct error *recording__add_id(struct recording *recording, struct recorded_event *event,
				uint64_t id)
{
	if (id_map__get(&recording->event_by_id, id) == event->index)
		return NULL;
	if (recording->event_by_id.count >= MAX_SAMPLE_IDS)
		return error__new("there are more sample ids than the limit of %d", MAX_SAMPLE_IDS);
	vector__push(&event->ids, id);
	id_map__set(&recording->event_by_id, id, event->index);
	return NULL;
}

void recorded_event__set_name(struct recorded_event *event, const char *name)
{
	char *copy = xstrdup(name);

	free(event->name);
	event->name = copy;
	event->name_is_recorded = true;
}

bool recording__add_build_id(struct recording *recording, const uint8_t *record, size_t size)
{
	enum { ID_FIELD_SIZE = 24 };
	struct cursor cursor = cursor__over(record, size);

	cursor__u32(&cursor);

	const uint16_t misc = cursor__u16(&cursor);

	cursor__u16(&cursor);

	struct recorded_build_id entry = {
		.pid = (int32_t)cursor__u32(&cursor),
		.mode = misc & PERF_RECORD_MISC_CPUMODE_MASK,
	};
	const uint8_t *id = cursor__bytes(&cursor, ID_FIELD_SIZE);

	if (!id)
		return false;
	entry.id.size = misc & BUILD_ID_MISC_HAS_SIZE ? id[BUILD_ID_MAX_SIZE] : BUILD_ID_MAX_SIZE;
	if (entry.id.size > BUILD_ID_MAX_SIZE)
		return false;
	memcpy(entry.id.bytes, id, entry.id.size);
	entry.path = xstrndup((const char *)cursor.at, cursor__left(&cursor));
	vector__push(&recording->build_ids, entry);
	return true;
}

uint64_t recording__sample_type(const struct recording *recording)
{
	uint64_t sampled = 0;
	uint64_t all = 0;

	vector__for_each (event, &recording->events) {
		all |= (*event)->attr.sample_type;
		if (!recorded_event__is_dummy(*event))
			sampled |= (*event)->attr.sample_type;
	}
	return sampled ? sampled : all;
}
