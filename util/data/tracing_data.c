#include "util/data/tracing_data.h"

#include "util/data/write/encode.h"

#include <unistd.h>

#define MAGIC "\x17\x08\x44tracing"
/* The formats of this subsystem come first, and without its name. */
#define FTRACE "ftrace"

enum { IS_BIG_ENDIAN = BYTE_ORDER == BIG_ENDIAN };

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
