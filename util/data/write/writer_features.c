#include "util/data/write/writer_features.h"

#include "util/data/write/encode.h"
#include "util/data/write/writer_header.h"

enum {
	COMPRESSION_ZSTD = 1,
	/* The buffer that upstream is told to decompress into: a piece, and the rest of a record.
	 */
	DECOMPRESSION_BUFFER_SIZE = 4 * COMPRESSED_PIECE_SIZE,
};

void recording__put_feature(struct recording *recording, enum feature feature,
			    struct output *section)
{
	/* The section is kept even where our own reader has no use for it. */
	error__delete(recording__set_feature(recording, feature, output__string(section),
					     section->length));
	output__deinit(section);
}

static void describe_groups(struct recording *recording)
{
	SCRATCH(groups);
	struct output section = OUTPUT_MEMORY;
	uint32_t count = 0;

	vector__for_each (event, &recording->events) {
		const char *name = (*event)->group_name;

		if ((*event)->group_size < 2)
			continue;
		encode_feature_string(&groups, name && *name ? name : NAMELESS_GROUP);
		encode_u32(&groups, (*event)->index);
		encode_u32(&groups, (*event)->group_size);
		count++;
	}
	if (!count)
		return;
	encode_u32(&section, count);
	output__bytes(&section, groups.data, groups.length);
	recording__put_feature(recording, FEATURE_GROUP_DESC, &section);
}

void recording__describe_events(struct recording *recording)
{
	struct output section = OUTPUT_MEMORY;

	encode_u32(&section, recording->events.count);
	encode_u32(&section, WRITTEN_ATTR_SIZE);
	vector__for_each (event, &recording->events) {
		const struct u64_vector *ids = &(*event)->ids;

		recorded_event__encode_attr(*event, &section);
		encode_u32(&section, ids->count);
		encode_feature_string(&section, (*event)->name);
		output__bytes(&section, ids->items, ids->count * sizeof(uint64_t));
	}
	recording__put_feature(recording, FEATURE_EVENT_DESC, &section);
	describe_groups(recording);
	if (recording__sample_type(recording) & PERF_SAMPLE_BRANCH_STACK)
		recording__put_feature(recording, FEATURE_BRANCH_STACK, &section);
}

void recording__describe_compression(struct recording *recording, int level,
				     struct writer_totals totals)
{
	const uint64_t after = MAX(totals.after_compression, 1U);
	struct output section = OUTPUT_MEMORY;

	encode_u32(&section, 0); /* the version of this section */
	encode_u32(&section, COMPRESSION_ZSTD);
	encode_u32(&section, level);
	encode_u32(&section, (totals.before_compression + after / 2) / after);
	encode_u32(&section, DECOMPRESSION_BUFFER_SIZE);
	recording__put_feature(recording, FEATURE_COMPRESSED, &section);
}

void recording__describe_sample_times(struct recording *recording, uint64_t first, uint64_t last)
{
	struct output section = OUTPUT_MEMORY;

	encode_u64(&section, first);
	encode_u64(&section, last);
	recording__put_feature(recording, FEATURE_SAMPLE_TIME, &section);
}

void recording__describe_clock(struct recording *recording, const struct wall_clock *clock)
{
	struct output section = OUTPUT_MEMORY;

	if (!clock->points.count)
		return;
	wall_clock__encode(clock, 0, clock->points.count, &section);
	recording__put_feature(recording, FEATURE_WALL_CLOCK, &section);
}
