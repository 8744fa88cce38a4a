#include "util/data/read/file_header.h"

#include <inttypes.h>

enum { LONGEST_ATTR_ENTRY = 4096 };

static void warn_of_feature(const struct input *input, const struct log *log, uint64_t feature,
			    uint64_t offset, struct error *error)
{
	log__warn_error(log, error__wrap(error,
					 "%s: feature section %" PRIu64 " at offset %#" PRIx64
					 " is left out",
					 input->name, feature, offset));
}

void file_header__add_feature(const struct input *input, struct recording *recording,
			      const struct log *log, uint64_t feature, struct cursor section,
			      uint64_t offset)
{
	warn_of_feature(input, log, feature, offset,
			recording__set_feature(recording, MIN(feature, (uint64_t)FEATURE_LIMIT),
					       section.at, cursor__left(&section)));
}

static struct error *read_ids(const struct input *input, struct recording *recording,
			      struct recorded_event *event, struct file_section section)
{
	SCRATCH(ids);

	TRY(error__wrap(input__read_section(input, section, &ids),
			"the sample ids of event %" PRIu32, event->index));
	for (size_t at = 0; at + sizeof(uint64_t) <= ids.length; at += sizeof(uint64_t))
		TRY(recording__add_id(recording, event, load_u64(ids.data + at)));
	return NULL;
}

static struct error *read_events(const struct input *input, const struct file_header *header,
				 struct recording *recording)
{
	const uint64_t entry_size = header->attr_size;
	uint64_t id_bytes = 0;
	SCRATCH(table);

	if (entry_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) ||
	    entry_size > LONGEST_ATTR_ENTRY)
		return error__new("the header at offset 0x10 gives an event %" PRIu64 " bytes",
				  entry_size);
	if (header->attrs.size / entry_size > MAX_EVENTS)
		return error__new("it claims %" PRIu64 " events, and the limit is %d",
				  header->attrs.size / entry_size, MAX_EVENTS);
	TRY(error__wrap(input__read_section(input, header->attrs, &table), "the table of events"));
	for (size_t at = 0; at + entry_size <= table.length; at += entry_size) {
		const size_t attr_size = entry_size - sizeof(struct file_section);
		struct recorded_event *event = NULL;
		struct file_section ids;

		memcpy(&ids, table.data + at + attr_size, sizeof(ids));
		TRY(recording__add_event(recording, table.data + at, attr_size, &event));
		TRY(read_ids(input, recording, event, ids));
		id_bytes += ids.size;
		if (id_bytes > input->size)
			return error__new("the sample ids of its events overlap");
	}
	return recording->events.count ? NULL
				       : error__new("the header at offset 0x18 lists no event");
}

/* A preamble is optional, so bytes that are not one are no error. */
static void read_preamble(const struct input *input, uint64_t offset, uint64_t data_offset,
			  struct recording *recording, const struct log *log)
{
	SCRATCH(bytes);

	if (offset >= data_offset)
		return;
	error__delete(input__read_section(
		input, (struct file_section){ offset, data_offset - offset }, &bytes));

	struct cursor gap = cursor__over(bytes.data, bytes.length);
	const uint8_t *magic = cursor__bytes(&gap, strlen(PRIVATE_MAGIC));

	if (!magic || memcmp(magic, PRIVATE_MAGIC, strlen(PRIVATE_MAGIC)) != 0)
		return;

	struct cursor entries = cursor__slice(&gap, cursor__u64(&gap));

	while (cursor__left(&entries)) {
		const uint64_t feature = cursor__u64(&entries);
		const uint64_t size = cursor__u64(&entries);
		const struct cursor section = cursor__slice(&entries, size);

		if (entries.overrun)
			break;
		file_header__add_feature(input, recording, log, feature, section,
					 offset + (section.at - (const uint8_t *)bytes.data));
		cursor__bytes(&entries, MIN(-size % 8, cursor__left(&entries)));
	}
	if (entries.overrun)
		log__warn(log, "%s: the preamble at offset %#" PRIx64 " is damaged", input->name,
			  offset);
}

/* Returns where the last section ends. */
static uint64_t read_features(const struct input *input, const struct file_header *header,
			      struct recording *recording, const struct log *log)
{
	struct file_section entry = { header->data.offset + header->data.size, sizeof(entry) };
	uint64_t end = entry.offset;
	uint64_t budget = input->size; /* sections that overlap must not multiply memory */
	SCRATCH(bytes);

	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++) {
		if (!(header->features[feature / 64] >> feature % 64 & 1))
			continue;

		OWNED(error) missing = input__read_section(input, entry, &bytes);
		struct file_section section = {};

		if (!missing)
			memcpy(&section, bytes.data, sizeof(section));
		entry.offset += sizeof(entry);
		if (missing || !input__holds(input, section) || section.size > budget) {
			recording->unfinished = true;
			continue;
		}
		budget -= section.size;
		end = MAX(end, section.offset + section.size);

		struct error *error = input__read_section(input, section, &bytes);

		if (error)
			warn_of_feature(input, log, feature, section.offset, error);
		else
			file_header__add_feature(input, recording, log, feature,
						 cursor__over(bytes.data, bytes.length),
						 section.offset);
	}
	return end;
}

static bool has_magic_at(const struct input *input, uint64_t offset)
{
	char magic[sizeof(FILE_MAGIC)] = "";

	return offset < input->size &&
	       pread(input->fd, magic, strlen(FILE_MAGIC), (off_t)offset) > 0 &&
	       strcmp(magic, FILE_MAGIC) == 0;
}

/* Reads the header from where a pipe's would end. The oldest ones lack the feature map. */
static struct error *read_rest_of_header(struct input *input, struct file_header *header)
{
	uint64_t got = 0;

	if (header->size != sizeof(*header) &&
	    header->size != offsetof(struct file_header, features))
		return error__new("the header at offset 0x8 claims a size of %" PRIu64,
				  header->size);
	if (!input->seekable)
		TRY(input__spool(input, header, PIPE_HEADER_SIZE));
	TRY(input__read_fully(input, &header->attr_size, header->size - PIPE_HEADER_SIZE, &got));
	if (PIPE_HEADER_SIZE + got < header->size)
		return error__new("it ends at offset %#" PRIx64 ", inside its header", input->size);
	return NULL;
}

static struct error *read_file_mode(struct input *input, struct file_header *header,
				    struct recording *recording, const struct log *log,
				    bool *has_more)
{
	TRY(read_rest_of_header(input, header));
	TRY(read_events(input, header, recording));
	if (header->data.offset > input->size || header->data.offset < header->size)
		return error__new("its data would begin at offset %#" PRIx64
				  ", but it ends at %#" PRIx64,
				  header->data.offset, input->size);
	read_preamble(input, header->attrs.offset + header->attrs.size, header->data.offset,
		      recording, log);
	recording->data = header->data;
	recording->modified_ns = input->modified_ns;
	input->position = header->data.offset;
	if (!header->data.size || !input__holds(input, header->data)) {
		recording->unfinished = true;
		recording->data.size = input->size - header->data.offset;
		return NULL;
	}
	input->end = header->data.offset + header->data.size;
	*has_more = has_magic_at(input, read_features(input, header, recording, log));
	return NULL;
}

static bool has_magic(const struct file_header *header, const char *magic)
{
	return memcmp(header->magic, magic, sizeof(header->magic)) == 0;
}

static struct error *check_magic(const struct input *input, const struct file_header *header,
				 uint64_t got)
{
	if (!got)
		return error__hint(error__new("%s is empty", input->name),
				   "make a recording with 'perf record'");
	if (has_magic(header, "2ELIFREP"))
		return error__new("%s was recorded on a machine of the other byte order, "
				  "which is not supported",
				  input->name);
	if (!has_magic(header, FILE_MAGIC) && !has_magic(header, FILE_MAGIC_V1))
		return error__new("%s is not a perf.data file", input->name);
	if (got < PIPE_HEADER_SIZE)
		return error__new("%s ends at offset %#" PRIx64 ", inside its header", input->name,
				  got);
	return NULL;
}

struct error *file_header__read(struct input *input, struct recording *recording,
				const struct log *log)
{
	struct file_header header = {};
	bool has_more = false;
	uint64_t got = 0;

	TRY(input__read_fully(input, &header, PIPE_HEADER_SIZE, &got));
	TRY(check_magic(input, &header, got));
	recording->has_old_magic = has_magic(&header, FILE_MAGIC_V1);
	recording->is_pipe = header.size == PIPE_HEADER_SIZE;
	if (recording->is_pipe)
		return NULL;
	TRY(error__wrap(read_file_mode(input, &header, recording, log, &has_more), "cannot read %s",
			input->name));
	return has_more ? input__holds_another(input) : NULL;
}
