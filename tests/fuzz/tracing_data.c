/* The input is a tracing-data section. Pieces of it also serve as payloads for each of its formats.
 */
#include "tests/fuzz/target.h"
#include "util/session/tracepoint_printer.h"

const char *__lsan_default_suppressions(void);

/* The library leaks a little whenever it gives up on a print format. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent\n";
}

static void print_payload(struct tracepoint_printer *printer, const struct tracepoint *tracepoint,
			  struct payload payload)
{
	CLEANUP(output__deinit) struct output text = OUTPUT_MEMORY;

	if (!payload__fits(payload, &tracepoint->format))
		return;
	tracepoint_printer__print(printer, tracepoint, payload, &text);
	for (const struct tep_format_field *field = tracepoint->format.event->format.fields; field;
	     field = field->next)
		trace_field__print(field, payload, &text);
}

static void exercise(struct tracepoint_printer *printer, const struct format_text *source,
		     struct payload noise)
{
	OWNED(tracepoint) tracepoint = NULL;
	OWNED(error) error = tracepoint__new(printer, source, &tracepoint);

	if (error)
		return;

	const uint32_t size = tracepoint->format.fixed_size;
	AUTO_FREE uint8_t *filled = xmalloc(size);

	print_payload(printer, tracepoint, noise);
	for (int byte = -1; byte <= 1; byte++)
		print_payload(printer, tracepoint,
			      (struct payload){ memset(filled, byte, size), size });
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(tracing_data__deinit) struct tracing_data decoded;
	CLEANUP(tracepoint_printer__deinit) struct tracepoint_printer printer;
	const uint32_t noise_size = MIN(size, 512);

	error__delete(tracing_data__decode(&decoded, cursor__over(data, size)));
	tracepoint_printer__init(&printer, &decoded);
	vector__for_each (source, &decoded.formats)
		exercise(&printer, source,
			 (struct payload){ data + size - noise_size, noise_size });
	return 0;
}
