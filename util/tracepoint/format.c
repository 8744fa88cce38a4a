#include "util/tracepoint/format.h"

#include "util/base/text.h"
#include "util/tracepoint/syntax.h"

enum { MAX_FORMAT_SIZE = 1024 * 1024, MAX_PAYLOAD_SIZE = UINT16_MAX };

uint64_t format_text__id(const struct format_text *source)
{
	static const char label[] = "\nID: ";
	struct cursor text = source->text;
	const uint8_t *found = memmem(text.at, cursor__left(&text), label, strlen(label));
	char digits[16] = "";

	if (!found)
		return UINT64_MAX;
	text.at = found + strlen(label);
	memcpy(digits, text.at, MIN(cursor__left(&text), sizeof(digits) - 1));
	return strtoull(digits, NULL, 10);
}

static bool has_integer_size(const struct tep_format_field *field)
{
	return field->size == 1 || field->size == 2 || field->size == 4 || field->size == 8;
}

bool trace_field__is_number(const struct tep_format_field *field)
{
	return !(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) &&
	       has_integer_size(field);
}

bool trace_field__is_text(const struct tep_format_field *field)
{
	return field->flags & TEP_FIELD_IS_STRING;
}

static bool measure_fields(struct tracepoint_format *format, const struct tep_format_field *field)
{
	for (; field; field = field->next) {
		if (field->offset < 0 || field->size < 0 ||
		    field->offset + field->size > MAX_PAYLOAD_SIZE ||
		    (field->flags & TEP_FIELD_IS_DYNAMIC && field->size != sizeof(uint32_t)))
			return false;
		format->fixed_size =
			MAX(format->fixed_size, (uint32_t)(field->offset + field->size));
	}
	return true;
}

/* The library treats these specially, and follows pointers from their payloads. */
static bool is_function_tracer_event(const struct format_text *source, const char *text)
{
	return strcmp(source->subsystem, "ftrace") == 0 && !text__after(text, "name: print\n") &&
	       !text__after(text, "name: function\n");
}

struct error *tracepoint_format__init(struct tracepoint_format *format, struct tep_handle *library,
				      const struct format_text *source)
{
	const size_t size = cursor__left(&source->text);

	*format = (struct tracepoint_format){};
	if (size > MAX_FORMAT_SIZE)
		return error__new("it is larger than %d bytes", MAX_FORMAT_SIZE);

	AUTO_FREE char *whole = xstrndup((const char *)source->text.at, size);
	const struct format_verdict verdict =
		tracepoint_syntax__check(whole, tep_get_long_size(library));
	const char *print_format = verdict.print_format;

	if (!print_format)
		return error__new("its list of fields is damaged");
	if (tep_find_event(library, (int)format_text__id(source)))
		return error__new("another format has the same id");

	const bool printable = verdict.is_printable && !is_function_tracer_event(source, whole);
	AUTO_FREE char *text = xasprintf("%.*s%s", (int)(print_format - whole), whole,
					 printable ? print_format : "\"\"\n");

	if (tep_parse_format(library, &format->event, text, strlen(text), source->subsystem) ||
	    !measure_fields(format, format->event->format.common_fields) ||
	    !measure_fields(format, format->event->format.fields))
		return error__new("its fields are impossible");
	if (!printable)
		format->event->flags |= TEP_EVENT_FL_FAILED;
	format->name = xasprintf("%s:%s", source->subsystem, format->event->name);
	return NULL;
}

void tracepoint_format__deinit(struct tracepoint_format *format)
{
	free(format->name);
}

const struct tep_format_field *tracepoint_format__number(const struct tracepoint_format *format,
							 const char *name)
{
	const struct tep_format_field *field = tep_find_field(format->event, name);

	return field && trace_field__is_number(field) ? field : NULL;
}

const struct tep_format_field *tracepoint_format__text(const struct tracepoint_format *format,
						       const char *name)
{
	const struct tep_format_field *field = tep_find_field(format->event, name);

	return field && trace_field__is_text(field) ? field : NULL;
}
