/*
 * The input is a tracing-data section, or else a line that names a subsystem and then one format,
 * which can grow without a size having to match. Its end also serves as a payload for each format.
 */
#include "tests/fuzz/target.h"
#include "tests/support/format_grammar.h"
#include "util/tracepoint/printer.h"

#include <dlfcn.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
/* Weak, as the replay has no libFuzzer. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Keeps the library's plugins mapped: loading them anew would be most of the work on an input. */
int dlclose(void *handle)
{
	(void)handle;
	return 0;
}

/* Every other input is made anew; the next mutations then start from it. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	CLEANUP(output__deinit) struct output made = OUTPUT_MEMORY;

	if (seed % 2)
		return LLVMFuzzerMutate(data, size, max_size);
	format_grammar__generate(seed, &made);
	size = MIN(made.length, max_size);
	memcpy(data, made.data, size);
	return size;
}

static void print_payload(struct tracepoint_printer *printer, const struct tracepoint *tracepoint,
			  struct payload payload)
{
	SCRATCH(text);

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
	const struct payload noise = { data + size - noise_size, noise_size };
	const uint8_t *newline = memchr(data, '\n', size);

	error__delete(tracing_data__decode(&decoded, cursor__over(data, size)));
	if (!decoded.formats.count)
		decoded.long_size = size % 2 ? 4 : 8;
	tracepoint_printer__init(&printer, &decoded);
	vector__for_each (source, &decoded.formats)
		exercise(&printer, source, noise);
	if (newline && !decoded.formats.count) {
		AUTO_FREE char *subsystem = xstrndup((const char *)data, newline - data);
		const struct format_text source = { .subsystem = subsystem,
						    .text = { newline + 1, data + size } };

		exercise(&printer, &source, noise);
	}
	return 0;
}
