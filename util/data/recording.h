/*
 * What a recording says about itself: its events and feature sections. The reader fills one in
 * from a file and the recorder from this machine. A zeroed recording is empty. In a pipe, events
 * and build-ids may still be added while records are read; an event never moves.
 */
#pragma once

#include "util/base/id_map.h"
#include "util/base/text.h"
#include "util/data/build_id.h"
#include "util/data/sample.h"
#include "util/data/wall_clock.h"

struct recorded_event {
	struct perf_event_attr attr; /* zero beyond what the recording holds; .size as recorded */
	struct sample_plan plan;
	uint32_t index;
	char *name; /* never NULL, not escaped; made up from the attr where none was recorded */
	bool name_is_recorded;
	uint64_t first_wanted, last_wanted; /* see reader__want_samples() */
	const struct recorded_event
		*merged; /* what stands for it among several recordings; or itself */
	struct u64_vector ids;
	uint32_t leader; /* the index of its group's leader; its own outside a group */
	uint32_t group_size; /* for a leader, itself included; otherwise 1 */
	char *group_name; /* for the leader of a named group; otherwise NULL */
};

struct recorded_build_id {
	struct build_id id;
	char *path;
	int32_t pid;
	uint8_t mode; /* PERF_RECORD_MISC_KERNEL, _USER, ... */
};

struct feature_section {
	uint8_t *bytes;
	size_t size;
	bool present;
};

struct recording {
	VECTOR(struct recorded_event *) events;
	struct id_map event_by_id;
	struct feature_section features[FEATURE_LIMIT];
	/* The bytes and texts of sections that came again. Whoever has taken them may keep them. */
	struct text_list superseded;

	/* Decoded from the features; NULL or 0 where they are missing. */
	char *hostname, *os_release, *version, *arch, *cpu_description, *cpu_id;
	uint32_t cpus_available, cpus_online;
	uint64_t total_memory_kb;
	uint64_t first_sample_time, last_sample_time;
	struct wall_clock clock;
	struct text_list command_line;
	VECTOR(struct recorded_build_id) build_ids;

	uint32_t format_version; /* of our additions; 0 in another tool's recording */
	uint32_t traits; /* enum recording_trait */

	/* About the file that it was read from. */
	bool is_pipe;
	bool takes_no_more_events;
	bool has_old_magic;
	bool unfinished; /* the recorder was killed or still runs, or the copy is cut short */
	struct file_section data;
	uint64_t modified_ns; /* since 1970; 0 in a pipe */
};

/* In seconds. */
static inline int64_t recording__modified(const struct recording *recording)
{
	return (int64_t)(recording->modified_ns / NSEC_PER_SEC);
}

void recording__deinit(struct recording *recording);

/* 'attr' is 'size' bytes of a perf_event_attr of any version. 'added' may be NULL. */
MUST_CHECK struct error *recording__add_event(struct recording *recording, const void *attr,
					      size_t size, struct recorded_event **added);
MUST_CHECK struct error *recording__add_id(struct recording *recording,
					   struct recorded_event *event, uint64_t id);
void recorded_event__set_name(struct recorded_event *event, const char *name);

/* Keeps a copy of a section and decodes it. An error costs that section only. */
MUST_CHECK struct error *recording__set_feature(struct recording *recording, unsigned int feature,
						const void *bytes, size_t size);
/* Takes one record of the build-id section, or a RECORD_BUILD_ID. */
bool recording__add_build_id(struct recording *recording, const uint8_t *record, size_t size);

static inline struct cursor recording__feature(const struct recording *recording,
					       unsigned int feature)
{
	return cursor__over(recording->features[feature].bytes, recording->features[feature].size);
}

/* A string of a feature section, to be freed; "" after an overrun. */
char *cursor__feature_string(struct cursor *cursor);

/* NULL for an id that no event has. */
static inline struct recorded_event *recording__event_by_id(const struct recording *recording,
							    uint64_t id)
{
	const uint32_t index = id_map__get(&recording->event_by_id, id);

	return index == ID_NONE ? NULL : recording->events.items[index];
}

/* The event that only carries side-band records. */
static inline bool recorded_event__is_dummy(const struct recorded_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}

/* The PERF_SAMPLE_ bits of all events but dummies, or-ed together. */
uint64_t recording__sample_type(const struct recording *recording);

static inline bool recording__has_stacks(const struct recording *recording)
{
	return recording__sample_type(recording) & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
}
