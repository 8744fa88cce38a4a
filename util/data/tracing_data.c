#include "util/data/tracing_data.h"

#include "util/base/arena.h"
#include "util/base/file.h"
#include "util/base/id_map.h"
#include "util/data/encode.h"

#include <glob.h>
#include <inttypes.h>

#define MAGIC "\x17\x08\x44tracing"
/* The formats of this subsystem come first, and without its name. */
#define FTRACE "ftrace"

enum { MAX_TRACEFS_FILE_SIZE = 16 * 1024 * 1024, IS_BIG_ENDIAN = BYTE_ORDER == BIG_ENDIAN };

void tracing_data__deinit(struct tracing_data *data)
{
	vector__deinit(&data->formats);
}

static bool skip_header(struct cursor *section, const char *name)
{
	return strcmp(cursor__string(section), name) == 0 &&
	       cursor__bytes(section, cursor__u64(section));
}

static void decode_formats(struct tracing_data *data, struct cursor *section, const char *subsystem)
{
	for (uint32_t left = cursor__u32(section); left && !section->overrun; left--) {
		const struct cursor text = cursor__slice(section, cursor__u64(section));

		if (cursor__left(&text))
			vector__push(&data->formats, (struct format_text){ subsystem, text });
	}
}

struct error *tracing_data__decode(struct tracing_data *data, struct cursor section)
{
	const uint8_t *magic = cursor__bytes(&section, strlen(MAGIC));

	*data = (struct tracing_data){ .kernel_strings = cursor__over(NULL, 0) };
	if (!magic || memcmp(magic, MAGIC, strlen(MAGIC)) != 0)
		return error__new("the tracing data does not begin with its magic number");
	cursor__string(&section); /* The versions differ only in what follows the strings. */
	if (cursor__u8(&section) != IS_BIG_ENDIAN)
		return error__new("the tracing data is in another byte order");
	data->long_size = cursor__u8(&section);
	cursor__u32(&section); /* the page size */
	if ((data->long_size != 4 && data->long_size != 8) ||
	    !skip_header(&section, "header_page") || !skip_header(&section, "header_event"))
		return error__new("the header of the tracing data is damaged");

	decode_formats(data, &section, FTRACE);
	for (uint32_t left = cursor__u32(&section); left && !section.overrun; left--)
		decode_formats(data, &section, cursor__string(&section));
	cursor__bytes(&section, cursor__u32(&section)); /* kallsyms, in very old recordings */
	data->kernel_strings = cursor__slice(&section, cursor__u32(&section));
	if (section.overrun)
		return error__new("the tracing data is cut short after %zu formats",
				  data->formats.count);
	return NULL;
}

static void put_string(struct output *section, const char *text)
{
	output__bytes(section, text, strlen(text) + 1);
}

static void put_text(struct output *section, struct cursor text)
{
	encode_u64(section, cursor__left(&text));
	output__bytes(section, text.at, cursor__left(&text));
}

static void put_formats(const struct tracing_data *data, const char *subsystem,
			struct output *section)
{
	uint32_t count = 0;

	vector__for_each (format, &data->formats)
		count += strcmp(format->subsystem, subsystem) == 0;
	encode_u32(section, count);
	vector__for_each (format, &data->formats) {
		if (strcmp(format->subsystem, subsystem) == 0)
			put_text(section, format->text);
	}
}

static void put_subsystems(const struct tracing_data *data, struct output *section)
{
	AUTO_VECTOR VECTOR(const char *) names = {};

	vector__for_each (format, &data->formats) {
		if (strcmp(format->subsystem, FTRACE) != 0 &&
		    (!names.count || strcmp(format->subsystem, *vector__last(&names)) != 0))
			vector__push(&names, format->subsystem);
	}
	encode_u32(section, names.count);
	vector__for_each (name, &names) {
		put_string(section, *name);
		put_formats(data, *name, section);
	}
}

void tracing_data__encode(const struct tracing_data *data, struct cursor header_page,
			  struct cursor header_event, struct output *section)
{
	put_string(section, MAGIC "0.6");
	output__char(section, IS_BIG_ENDIAN);
	output__char(section, (char)data->long_size);
	encode_u32(section, getpagesize());
	put_string(section, "header_page");
	put_text(section, header_page);
	put_string(section, "header_event");
	put_text(section, header_event);
	put_formats(data, FTRACE, section);
	put_subsystems(data, section);
	encode_u32(section, 0); /* no kallsyms */
	encode_u32(section, cursor__left(&data->kernel_strings));
	output__bytes(section, data->kernel_strings.at, cursor__left(&data->kernel_strings));
	put_text(section, cursor__over(NULL, 0)); /* no saved command names */
}

struct collector {
	const char *tracefs;
	struct tracing_data data;
	struct arena texts;
	struct id_map wanted;
	glob_t id_files;
};

static void collector__deinit(struct collector *collector)
{
	tracing_data__deinit(&collector->data);
	arena__deinit(&collector->texts);
	id_map__deinit(&collector->wanted);
	globfree(&collector->id_files);
}

static struct error *collector__read(struct collector *collector, const char *directory,
				     const char *name, struct cursor *text)
{
	SCRATCH(content);
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);

	*text = cursor__over(NULL, 0);
	TRY(file__read(path, MAX_TRACEFS_FILE_SIZE, &content));
	*text = cursor__over(
		arena__string(&collector->texts, output__string(&content), content.length),
		content.length);
	return NULL;
}

/* 'id_file' is TRACEFS/events/SUBSYSTEM/NAME/id, and is cut up. */
static struct error *collector__consider(struct collector *collector, char *id_file)
{
	AUTO_FREE char *text = file__read_value("%s", id_file);
	const uint64_t id = text ? strtoull(text, NULL, 10) : UINT64_MAX;
	struct format_text format = {};

	if (id_map__get(&collector->wanted, id) == ID_NONE)
		return NULL;
	id_map__remove(&collector->wanted, id);
	*strrchr(id_file, '/') = '\0';
	TRY(collector__read(collector, id_file, "format", &format.text));
	*strrchr(id_file, '/') = '\0';
	format.subsystem = strrchr(id_file, '/') + 1;
	vector__push(&collector->data.formats, format);
	return NULL;
}

static struct error *collector__find_formats(struct collector *collector,
					     const struct u64_vector *ids)
{
	AUTO_FREE char *pattern = xasprintf("%s/events/*/*/id", collector->tracefs);

	vector__for_each (id, ids)
		id_map__set(&collector->wanted, *id, 0);
	glob(pattern, 0, NULL, &collector->id_files);
	for (size_t i = 0; i < collector->id_files.gl_pathc && collector->wanted.count; i++)
		TRY(collector__consider(collector, collector->id_files.gl_pathv[i]));
	vector__for_each (id, ids) {
		if (id_map__get(&collector->wanted, *id) != ID_NONE)
			return error__new("no tracepoint in '%s' has the id %" PRIu64,
					  collector->tracefs, *id);
	}
	return NULL;
}

struct error *tracing_data__collect(const char *tracefs, const struct u64_vector *ids,
				    struct output *section)
{
	CLEANUP(collector__deinit)
	struct collector collector = { .tracefs = tracefs, .data.long_size = sizeof(long) };
	struct cursor page, event;

	TRY(collector__read(&collector, tracefs, "events/header_page", &page));
	TRY(collector__read(&collector, tracefs, "events/header_event", &event));
	TRY(collector__find_formats(&collector, ids));
	/* These reveal kernel addresses, so they may be locked away while the events are not. */
	error__delete(collector__read(&collector, tracefs, "printk_formats",
				      &collector.data.kernel_strings));
	tracing_data__encode(&collector.data, page, event, section);
	return NULL;
}
