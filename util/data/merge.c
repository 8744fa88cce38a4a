#include "util/data/merge.h"

static bool texts_differ(const char *left, const char *right)
{
	return left && right && strcmp(left, right) != 0;
}

/* A group is only the same as a whole. A tracepoint's number is in its samples. */
static bool is_same_group(struct recorded_event *const *left, struct recorded_event *const *right,
			  uint32_t size)
{
	for (uint32_t i = 0; i < size; i++) {
		if (texts_differ(left[i]->name, right[i]->name) ||
		    (right[i]->attr.type == PERF_TYPE_TRACEPOINT &&
		     left[i]->attr.config != right[i]->attr.config))
			return false;
	}
	return true;
}

static uint32_t size_of_group(const struct recording *recording, uint32_t index)
{
	return MAX(MIN(recording->events.items[index]->group_size, recording->events.count - index),
		   1U);
}

/* The first that no other group of the recording has taken, from where the last one was. */
static uint32_t find_group(const struct recording *merged, struct recorded_event *const *group,
			   uint32_t size, const bool *is_taken, uint32_t from)
{
	for (uint32_t step = 0; step < merged->events.count; step++) {
		const uint32_t index = (from + step) % merged->events.count;

		if (!is_taken[index] && merged->events.items[index]->leader == index &&
		    size_of_group(merged, index) == size &&
		    is_same_group(merged->events.items + index, group, size))
			return index;
	}
	return ID_NONE;
}

static struct error *add_group(struct recording *merged, struct recorded_event *const *group,
			       uint32_t size)
{
	const uint32_t leader = merged->events.count;

	for (uint32_t i = 0; i < size; i++) {
		struct recorded_event *added = NULL;

		TRY(recording__add_event(merged, &group[i]->attr, sizeof(group[i]->attr), &added));
		recorded_event__set_name(added, group[i]->name);
		added->name_is_recorded = group[i]->name_is_recorded;
		added->leader = leader;
		added->group_size = i ? 1 : size;
		added->group_name = group[i]->group_name ? xstrdup(group[i]->group_name) : NULL;
	}
	return NULL;
}

static bool has_tracepoint(struct recorded_event *const *group, uint32_t size)
{
	while (size && group[size - 1]->attr.type != PERF_TYPE_TRACEPOINT)
		size--;
	return size;
}

static struct error *merge_events(struct recording *merged, struct recording *recording)
{
	const bool has_formats = has_tracepoint(merged->events.items, merged->events.count);
	AUTO_FREE bool *is_taken =
		xcalloc(merged->events.count + recording->events.count, sizeof(*is_taken));

	for (uint32_t first = 0, size = 0, index = 0; first < recording->events.count;
	     first += size) {
		struct recorded_event *const *group = recording->events.items + first;

		size = size_of_group(recording, first);
		index = find_group(merged, group, size, is_taken, index);
		if (has_formats && has_tracepoint(group, size) &&
		    (index == ID_NONE || texts_differ(merged->os_release, recording->os_release)))
			return error__new("its tracepoints are not those of the earlier ones");
		if (index == ID_NONE) {
			index = merged->events.count;
			TRY(add_group(merged, group, size));
		}
		is_taken[index] = true;
		for (uint32_t i = 0; i < size; i++) {
			struct recorded_event *counterpart = merged->events.items[index + i];

			group[i]->merged = counterpart;
			if (merged->takes_no_more_events)
				continue;
			counterpart->attr.sample_type |= group[i]->attr.sample_type;
			counterpart->attr.context_switch |= group[i]->attr.context_switch;
		}
	}
	return NULL;
}

struct error *recording__merge(struct recording *merged, struct recording *recording)
{
	static const enum feature shared[] = {
		FEATURE_TRACING_DATA, FEATURE_HOSTNAME,	       FEATURE_OS_RELEASE,
		FEATURE_ARCH,	      FEATURE_CPU_COUNTS,      FEATURE_PMU_MAPPINGS,
		FEATURE_BRANCH_STACK, FEATURE_HYBRID_TOPOLOGY,
	};

	if (recording__sample_type(recording) & PERF_SAMPLE_STACK_USER &&
	    texts_differ(merged->arch, recording->arch))
		return error__new(
			"its stacks are those of another architecture than the earlier ones'");
	TRY(merge_events(merged, recording));
	recording->takes_no_more_events = true;
	if (merged->takes_no_more_events)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++) {
		const struct feature_section *section = &recording->features[shared[i]];

		if (section->present && !merged->features[shared[i]].present)
			error__delete(recording__set_feature(merged, shared[i], section->bytes,
							     section->size));
	}
	merged->traits |= recording->traits;
	merged->is_pipe |= recording->is_pipe;
	merged->unfinished |= recording->unfinished;
	merged->modified_ns = MAX(merged->modified_ns, recording->modified_ns);
	return NULL;
}
