#include "util/tracepoint/printer.h"

#include "util/base/text.h"
#include "util/tracepoint/syntax.h"

#define WAKEUP_FORMAT "\"%s:%u [%u] CPU:%03u\", REC->comm, REC->pid, REC->prio, REC->target_cpu"

/*
 * What the library's scheduler plugin prints, as formats that compile to steps. Through the plugin,
 * script takes nearly five times as long on scheduler events.
 */
static const struct imitation {
	const char *name, *print_format;
} imitations[] = {
	{ "sched:sched_wakeup", WAKEUP_FORMAT },
	{ "sched:sched_wakeup_new", WAKEUP_FORMAT },
	{ "sched:sched_switch",
	  "\"%s:%u [%d] %s ==> %s:%u [%d]\", REC->prev_comm, REC->prev_pid, REC->prev_prio, "
	  "(REC->prev_state & 255) ? __print_flags(REC->prev_state & 255, \"|\", { 1, \"S\" }, "
	  "{ 2, \"D\" }, { 4, \"T\" }, { 8, \"t\" }, { 16, \"Z\" }, { 32, \"X\" }, { 64, \"x\" }, "
	  "{ 128, \"W\" }) : \"R\", REC->next_comm, REC->next_pid, REC->next_prio" },
};

/* Lines of the form: 0xffffffff82825f24 : "text" */
static void add_kernel_strings(struct tep_handle *library, struct cursor text)
{
	AUTO_FREE char *copy = xstrndup((const char *)text.at, cursor__left(&text));
	char *rest = copy;

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *end = NULL;
		const uint64_t address = strtoull(line, &end, 16);
		const char *quoted = text__after(end, " : ");

		/* The library looks at the last three characters, however few there are. */
		if (quoted && strlen(quoted) >= strlen("\"xy\""))
			tep_register_print_string(library, quoted, address);
	}
}

static struct tep_handle *new_library(int long_size)
{
	struct tep_handle *library = tep_alloc();

	if (!library)
		out_of_memory();
	tep_set_long_size(library, long_size);
	tep_set_file_bigendian(library, tep_is_local_bigendian(library));
	tep_set_flag(library, TEP_NSEC_OUTPUT);
	return library;
}

void tracepoint_printer__init(struct tracepoint_printer *printer, const struct tracing_data *data)
{
	tep_set_loglevel(TEP_LOG_NONE);
	printer->library = new_library(data->long_size);
	printer->imitations = new_library(data->long_size);
	printer->plugins = tep_load_plugins(printer->library);
	printer->padded_payload = xcalloc(LIBRARY_REACH, 1);
	trace_seq_init(&printer->text);
	add_kernel_strings(printer->library, data->kernel_strings);
}

void tracepoint_printer__deinit(struct tracepoint_printer *printer)
{
	trace_seq_destroy(&printer->text);
	free(printer->padded_payload);
	tep_unload_plugins(printer->plugins, printer->library);
	tep_free(printer->imitations);
	tep_free(printer->library);
}

static void print_by_library(struct tracepoint_printer *printer, const struct tep_event *event,
			     struct payload payload, struct output *out)
{
	struct tep_record record = { .data = printer->padded_payload, .size = (int)payload.size };
	const uint16_t id = event->id;

	memcpy(record.data, payload.bytes, payload.size);
	/* The library chooses the format by the payload's own word, which may lie. */
	memcpy(record.data, &id, sizeof(id));
	trace_seq_reset(&printer->text);
	tep_print_event(printer->library, &printer->text, &record, "%s", TEP_PRINT_INFO);
	output__bytes(out, printer->text.buffer, strnlen(printer->text.buffer, printer->text.len));
	memset(record.data, 0, MAX(payload.size, sizeof(id)));
}

/* Plugins differ between versions of the library, so an imitation must prove itself. */
static bool prints_like_plugin(struct tracepoint_printer *printer,
			       const struct tracepoint *tracepoint,
			       const struct tracepoint_program *imitation)
{
	const struct tracepoint_format *format = &tracepoint->format;
	AUTO_FREE uint8_t *bytes = xcalloc(format->fixed_size, 1);
	const struct payload probe = { bytes, format->fixed_size };
	SCRATCH(ours);
	SCRATCH(theirs);

	for (struct tep_format_field *field = format->event->format.fields; field;
	     field = field->next) {
		if (trace_field__is_number(field))
			memset(bytes + field->offset, UINT8_MAX, field->size);
	}
	/* A plugin that gives up leaves the printing to the recorded format. */
	if (!tracepoint_program__is_safe(&tracepoint->program, probe))
		return false;
	tracepoint_program__run(imitation, probe, &ours);
	print_by_library(printer, format->event, probe, &theirs);
	return strcmp(output__string(&ours), output__string(&theirs)) == 0;
}

static void imitate_plugin(struct tracepoint_printer *printer, struct tracepoint *tracepoint,
			   const struct format_text *source, const char *print_format)
{
	AUTO_FREE char *whole =
		xstrndup((const char *)source->text.at, cursor__left(&source->text));
	const int long_size = tep_get_long_size(printer->library);
	const int fields_length =
		(int)(tracepoint_syntax__check(whole, long_size).print_format - whole);
	AUTO_FREE char *text = xasprintf("%.*s%s\n", fields_length, whole, print_format);
	CLEANUP(tracepoint_program__deinit) struct tracepoint_program imitation = {};
	struct tep_event *event = NULL;

	/* The recorded format may lack a field that the imitation names. */
	if (!tracepoint_syntax__check(text, long_size).is_printable ||
	    tep_parse_format(printer->imitations, &event, text, strlen(text), source->subsystem))
		return;
	tracepoint_program__init(&imitation, event);
	if (!imitation.has_steps || !prints_like_plugin(printer, tracepoint, &imitation))
		return;
	tracepoint_program__deinit(&tracepoint->program);
	tracepoint->program = imitation;
	tracepoint->is_quick = true;
	imitation = (struct tracepoint_program){};
}

struct error *tracepoint__new(struct tracepoint_printer *printer, const struct format_text *source,
			      struct tracepoint **tracepoint)
{
	OWNED(tracepoint) made = xcalloc(1, sizeof(*made));

	TRY(tracepoint_format__init(&made->format, printer->library, source));
	tracepoint_program__init(&made->program, made->format.event);
	made->is_quick = made->program.has_steps && !made->format.event->handler;
	for (size_t i = 0; i < ARRAY_SIZE(imitations) && made->format.event->handler; i++) {
		if (strcmp(made->format.name, imitations[i].name) == 0)
			imitate_plugin(printer, made, source, imitations[i].print_format);
	}
	*tracepoint = STEAL(made);
	return NULL;
}

void tracepoint__delete(struct tracepoint *tracepoint)
{
	if (!tracepoint)
		return;
	tracepoint_program__deinit(&tracepoint->program);
	tracepoint_format__deinit(&tracepoint->format);
	free(tracepoint);
}

void trace_field__print(const struct tep_format_field *field, struct payload payload,
			struct output *out)
{
	if (trace_field__is_text(field)) {
		const struct payload text = payload__text(payload, field);

		output__bytes(out, text.bytes, text.size);
	} else if (!trace_field__is_number(field)) {
		const struct payload array = payload__array(payload, field);

		output__text(out, "ARRAY[");
		for (uint32_t i = 0; i < array.size; i++)
			output__printf(out, i ? ", %02x" : "%02x", array.bytes[i]);
		output__char(out, ']');
	} else if (field->flags & TEP_FIELD_IS_POINTER) {
		output__text(out, "0x");
		output__hex(out, payload__number(payload, field), 0);
	} else if (field->flags & TEP_FIELD_IS_SIGNED) {
		const int unused_bits = 64 - 8 * field->size;

		output__signed(out,
			       (int64_t)(payload__number(payload, field) << unused_bits) >>
				       unused_bits,
			       0);
	} else {
		output__unsigned(out, payload__number(payload, field), 0);
	}
}

static void print_fields(const struct tep_event *event, struct payload payload, struct output *out)
{
	output__text(out, "[FAILED TO PARSE]");
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next) {
		output__printf(out, " %s=", field->name);
		trace_field__print(field, payload, out);
	}
}

void tracepoint_printer__print(struct tracepoint_printer *printer,
			       const struct tracepoint *tracepoint, struct payload payload,
			       struct output *out)
{
	if (tracepoint->is_quick)
		tracepoint_program__run(&tracepoint->program, payload, out);
	else if (tracepoint_program__is_safe(&tracepoint->program, payload))
		print_by_library(printer, tracepoint->format.event, payload, out);
	else
		print_fields(tracepoint->format.event, payload, out);
}
