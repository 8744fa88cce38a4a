/* The half of recording.h that decodes the feature sections which every command needs. */
#include "util/data/recording.h"
#include "util/system/cpu_map.h"

#include <inttypes.h>

char *cursor__feature_string(struct cursor *cursor)
{
	const struct cursor text = cursor__slice(cursor, cursor__u32(cursor));

	return xstrndup((const char *)text.at, cursor__left(&text));
}

static void supersede(struct recording *recording, char *old)
{
	if (old)
		vector__push(&recording->superseded, old);
}

static void decode_text(struct recording *recording, struct cursor *section, char **text)
{
	AUTO_FREE char *decoded = cursor__feature_string(section);

	if (!section->overrun) {
		supersede(recording, *text);
		*text = STEAL(decoded);
	}
}

static void decode_build_ids(struct recording *recording, struct cursor *section)
{
	while (cursor__left(section) >= sizeof(struct perf_event_header)) {
		const uint16_t size =
			load_u16(section->at + offsetof(struct perf_event_header, size));
		const uint8_t *record = cursor__bytes(section, size);

		if (!record || !recording__add_build_id(recording, record, size))
			cursor__fail(section);
	}
}

static struct error *decode_cpu_counts(struct recording *recording, struct cursor *section)
{
	const uint32_t available = cursor__u32(section);
	const uint32_t online = cursor__u32(section);

	if (available > CPU_LIMIT || online > CPU_LIMIT)
		return error__new("it claims %" PRIu32 " CPUs, and the limit is %d",
				  MAX(available, online), CPU_LIMIT);
	recording->cpus_available = available;
	recording->cpus_online = online;
	return NULL;
}

/* hiperf writes one string where others write a list. */
static void decode_command_line(struct recording *recording, struct cursor *section)
{
	struct text_list *words = &recording->command_line;
	struct cursor list = *section;
	uint32_t count = cursor__u32(&list);

	text_list__deinit(words);
	for (; count && !list.overrun; count--)
		vector__push(words, cursor__feature_string(&list));
	if (!list.overrun)
		return;
	text_list__deinit(words);

	AUTO_FREE char *whole = cursor__feature_string(section);

	if (!section->overrun)
		vector__push(words, STEAL(whole));
}

static void decode_event_names(struct recording *recording, struct cursor *section)
{
	const uint32_t count = cursor__u32(section);
	const uint32_t attr_size = cursor__u32(section);

	for (uint32_t i = 0; i < count && !section->overrun; i++) {
		cursor__bytes(section, attr_size);

		const uint32_t id_count = cursor__u32(section);
		AUTO_FREE char *name = cursor__feature_string(section);

		if (cursor__array(section, id_count, sizeof(uint64_t)) && *name &&
		    i < recording->events.count)
			recorded_event__set_name(recording->events.items[i], name);
	}
}

static void ungroup(struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		(*event)->leader = (*event)->index;
		(*event)->group_size = 1;
		free(STEAL((*event)->group_name));
	}
}

static void decode_groups(struct recording *recording, struct cursor *section)
{
	struct recorded_event **events = recording->events.items;
	uint64_t first_free = 0;

	ungroup(recording);
	for (uint32_t count = cursor__u32(section); count && !section->overrun; count--) {
		AUTO_FREE char *name = cursor__feature_string(section);
		const uint32_t leader = cursor__u32(section);
		const uint32_t size = cursor__u32(section);

		if (!size || leader < first_free ||
		    (uint64_t)leader + size > recording->events.count) {
			cursor__fail(section);
			return;
		}
		first_free = (uint64_t)leader + size;
		events[leader]->group_size = size;
		events[leader]->group_name = strcmp(name, NAMELESS_GROUP) == 0 ? NULL : STEAL(name);
		for (uint32_t i = leader; i < first_free; i++)
			events[i]->leader = leader;
	}
}

static char **text_member(struct recording *recording, unsigned int feature)
{
	switch (feature) {
	case FEATURE_HOSTNAME:
		return &recording->hostname;
	case FEATURE_OS_RELEASE:
		return &recording->os_release;
	case FEATURE_VERSION:
		return &recording->version;
	case FEATURE_ARCH:
		return &recording->arch;
	case FEATURE_CPU_DESC:
		return &recording->cpu_description;
	case FEATURE_CPU_ID:
		return &recording->cpu_id;
	default:
		return NULL;
	}
}

static struct error *decode(struct recording *recording, unsigned int feature)
{
	struct cursor section = recording__feature(recording, feature);
	char **text = text_member(recording, feature);

	switch (feature) {
	case FEATURE_BUILD_ID:
		decode_build_ids(recording, &section);
		break;
	case FEATURE_CPU_COUNTS:
		TRY(decode_cpu_counts(recording, &section));
		break;
	case FEATURE_TOTAL_MEMORY:
		recording->total_memory_kb = cursor__u64(&section);
		break;
	case FEATURE_CMDLINE:
		decode_command_line(recording, &section);
		break;
	case FEATURE_EVENT_DESC:
		decode_event_names(recording, &section);
		break;
	case FEATURE_GROUP_DESC:
		decode_groups(recording, &section);
		break;
	case FEATURE_SAMPLE_TIME:
		recording->first_sample_time = cursor__u64(&section);
		recording->last_sample_time = cursor__u64(&section);
		break;
	case FEATURE_CLOCK_DATA:
		wall_clock__decode_upstreams(&recording->clock, section);
		break;
	case FEATURE_WALL_CLOCK:
		wall_clock__deinit(&recording->clock);
		wall_clock__decode(&recording->clock, &section);
		break;
	default:
		if (text)
			decode_text(recording, &section, text);
	}
	return section.overrun ? error__new("it is malformed") : NULL;
}

struct error *recording__set_feature(struct recording *recording, unsigned int feature,
				     const void *bytes, size_t size)
{
	if (feature >= FEATURE_LIMIT)
		return error__new("there is no such feature");

	struct feature_section *section = &recording->features[feature];
	uint8_t *copy = xmemdup(bytes, size);

	supersede(recording, (char *)section->bytes);
	*section = (struct feature_section){ copy, size, true };
	return size ? decode(recording, feature) : NULL;
}
