#include "util/data/write/writer_header.h"

#include "util/data/write/encode.h"

/* In a stream, an empty section of this number tells upstream that the header is complete. */
enum { END_OF_FEATURES = FEATURE_PMU_CAPS + 1 };

void recorded_event__encode_attr(const struct recorded_event *event, struct output *out)
{
	struct perf_event_attr attr = event->attr;

	_Static_assert(sizeof(attr) >= WRITTEN_ATTR_SIZE, "linux/perf_event.h is too old");
	attr.size = WRITTEN_ATTR_SIZE;
	output__bytes(out, &attr, WRITTEN_ATTR_SIZE);
}

static size_t id_bytes(const struct recorded_event *event)
{
	return event->ids.count * sizeof(uint64_t);
}

static void encode_preamble(const struct recording *recording, struct output *out)
{
	SCRATCH(entries);

	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++) {
		const struct feature_section *section = &recording->features[feature];
		const struct preamble_entry entry = { feature, section->size };

		if (!section->present)
			continue;
		output__bytes(&entries, &entry, sizeof(entry));
		encode_padded(&entries, section->bytes, section->size);
	}

	const struct preamble_header header = { PRIVATE_MAGIC, entries.length };

	output__bytes(out, &header, sizeof(header));
	output__bytes(out, entries.data, entries.length);
}

void file_header__encode(const struct recording *recording, struct file_header *header,
			 struct output *out)
{
	struct file_section ids = { .offset = sizeof(*header) };

	*header = (struct file_header){
		.magic = FILE_MAGIC,
		.size = sizeof(*header),
		.attr_size = WRITTEN_ATTR_SIZE + sizeof(ids),
	};
	output__repeat(out, 0, sizeof(*header));
	vector__for_each (event, &recording->events)
		output__bytes(out, (*event)->ids.items, id_bytes(*event));
	header->attrs.offset = out->length;
	header->attrs.size = recording->events.count * header->attr_size;
	vector__for_each (event, &recording->events) {
		ids = (struct file_section){ ids.offset + ids.size, id_bytes(*event) };
		recorded_event__encode_attr(*event, out);
		output__bytes(out, &ids, sizeof(ids));
	}
	encode_preamble(recording, out);
	header->data.offset = out->length;
	memcpy(out->data, header, sizeof(*header));
}

void file_header__encode_features(const struct recording *recording, struct file_header *header,
				  struct output *out)
{
	struct file_section place = { .offset = header->data.offset + header->data.size };

	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++)
		place.offset += recording->features[feature].present ? sizeof(place) : 0;
	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++) {
		if (!recording->features[feature].present)
			continue;
		header->features[feature / 64] |= 1ULL << feature % 64;
		place.offset += place.size;
		place.size = recording->features[feature].size;
		output__bytes(out, &place, sizeof(place));
	}
	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++) {
		const struct feature_section *section = &recording->features[feature];

		if (section->present)
			output__bytes(out, section->bytes, section->size);
	}
}

static struct error *encode_attr_record(const struct recorded_event *event, struct output *out)
{
	const size_t start = encode_record_begin(out, RECORD_ATTR, 0);

	recorded_event__encode_attr(event, out);
	output__bytes(out, event->ids.items, id_bytes(event));
	if (encode_record_end(out, start))
		return NULL;
	return error__hint(error__new("event '%s' has %zu sample ids, too many for a pipe",
				      event->name, event->ids.count),
			   "write to a file");
}

static void encode_name_record(const struct recorded_event *event, struct output *out)
{
	if (!event->ids.count)
		return;

	const size_t start = encode_record_begin(out, RECORD_EVENT_UPDATE, 0);

	encode_u64(out, EVENT_UPDATE_NAME);
	encode_u64(out, event->ids.items[0]);
	encode_string(out, event->name);
	encode_record_end(out, start);
}

/* A section that does not fit in a record is left out: all that can be so long are optional. */
static void encode_feature_record(unsigned int feature, struct cursor section, struct output *out)
{
	const size_t start = encode_record_begin(out, RECORD_FEATURE, 0);

	encode_u64(out, feature);
	encode_padded(out, section.at, cursor__left(&section));
	encode_record_end(out, start);
}

/* The formats follow the record, outside its size. */
static void encode_tracing_record(struct cursor section, struct output *out)
{
	const size_t start = encode_record_begin(out, RECORD_TRACING_DATA, 0);

	encode_u32(out, roundup(cursor__left(&section), 8));
	encode_u32(out, 0);
	encode_record_end(out, start);
	encode_padded(out, section.at, cursor__left(&section));
}

struct error *pipe_header__encode(const struct recording *recording, struct output *out)
{
	output__text(out, FILE_MAGIC);
	encode_u64(out, PIPE_HEADER_SIZE);
	vector__for_each (event, &recording->events)
		TRY(encode_attr_record(*event, out));
	for (unsigned int feature = FEATURE_HOSTNAME; feature < END_OF_FEATURES; feature++) {
		if (recording->features[feature].present)
			encode_feature_record(feature, recording__feature(recording, feature), out);
	}
	encode_feature_record(END_OF_FEATURES, cursor__over(NULL, 0), out);
	if (recording->features[FEATURE_TRACING_DATA].present)
		encode_tracing_record(recording__feature(recording, FEATURE_TRACING_DATA), out);
	vector__for_each (event, &recording->events)
		encode_name_record(*event, out);
	return NULL;
}
