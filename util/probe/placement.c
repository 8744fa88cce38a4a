#include "util/probe/placement.h"

#include "util/probe/debug_values.h"
#include "util/probe/kernel_values.h"
#include "util/probe/markers.h"
#include "util/probe/returns.h"

#include <ctype.h>
#include <inttypes.h>

enum { LONGEST_NAME = 63, MOST_PLACES = 128 };

/* Takes over the text, and makes it a name that the kernel accepts. */
static char *as_name(char *text)
{
	for (char *at = text; *at; at++)
		*at = isalnum((unsigned char)*at) ? *at : '_';
	text[MIN(strlen(text), (size_t)LONGEST_NAME)] = '\0';
	return text;
}

static char *default_group(const struct probe_definition *definition, const struct program *program)
{
	const char *file = program ? strrchr(program->path, '/') + 1 : NULL;

	return !file		      ? xstrdup("probe")
	       : definition->provider ? xasprintf("sdt_%s", definition->provider)
				      : xasprintf("probe_%.*s", (int)strcspn(file, ".-"), file);
}

/* Takes over the place. */
static void add_probe(const struct probe_definition *definition, const struct program *program,
		      const char *function, char *place, struct output *arguments,
		      struct named_probes *probes)
{
	const char *typed = definition->text + definition->point_offset;
	char *event = definition->event	     ? xstrdup(definition->event)
		      : definition->has_line ? xasprintf("%s_L%" PRIu64, function, definition->line)
					     : xasprintf("%s%s", function,
							 definition->on_return ? "__return" : "");

	vector__push(probes,
		     (struct named_probe){
			     definition->on_return ? 'r' : 'p',
			     as_name(definition->group ? xstrdup(definition->group)
						       : default_group(definition, program)),
			     as_name(event), place, xstrdup(output__string(arguments)),
			     xasprintf("%.*s%s%s", (int)strcspn(typed, " \t\r\n"), typed,
				       program ? " in " : "", program ? program->path : "") });
	arguments->length = 0;
}

static struct error *point_at(const struct probe_definition *definition, struct error *error)
{
	return text__point(definition->text, definition->point_offset, error);
}

static struct error *check_count(const struct probe_definition *definition, size_t count)
{
	return count <= MOST_PLACES
		       ? NULL
		       : point_at(definition,
				  error__usage("that stands for %zu places, and the most is %d",
					       count, MOST_PLACES));
}

static struct error *place_in_kernel(const struct probe_definition *definition,
				     struct named_probes *probes)
{
	CLEANUP(program_symbols__deinit) struct program_symbols functions = {};
	SCRATCH(arguments);

	if (definition->file || definition->has_line || definition->provider)
		return point_at(
			definition,
			error__hint(
				error__usage(
					"files, lines and markers are not supported in the kernel"),
				"name a program with -x"));
	kernel__find_symbols(definition->function, true, &functions);
	if (!functions.count)
		return point_at(definition,
				error__hint(error__new("the kernel has no function '%s'",
						       definition->function),
					    "for a program's function, name the program with -x"));
	TRY(check_count(definition, functions.count));
	vector__for_each (function, &functions) {
		TRY(kernel_values__print(function->name, definition, &arguments));
		add_probe(definition, NULL, function->name,
			  xasprintf("%s+%" PRIu64, function->name, definition->offset), &arguments,
			  probes);
	}
	return NULL;
}

/* "%eax" and "%r8d" are parts of "%ax" and "%r8". NULL for what is no register. */
static const char *whole_register(const char *operand, size_t length)
{
	operand += *operand == '%';
	length -= operand[-1] == '%';
	for (uint64_t number = 0; probe_register__name(number); number++) {
		const char *name = probe_register__name(number) + 1;
		const size_t size = strlen(name), skipped = !isdigit((unsigned char)name[1]) &&
							    length == 3 && strchr("re", *operand);
		const char *rest = operand + skipped;

		if (length - skipped >= size && !isdigit((unsigned char)rest[size]) &&
		    (!strncmp(rest, name, size) ||
		     (length == 2 && *rest == *name && name[1] == 'x' && rest[1] == 'l') ||
		     (*rest == 'w' && !strncmp(rest + 1, name + 1, size - 1))))
			return name - 1;
	}
	return NULL;
}

/* Each is as "-4@%edi", "8@-16(%rbp)" or "4@$1". One in any other form is left out. */
static void print_marker_arguments(const char *text, struct output *out)
{
	for (int number = 1; (text = strchr(text, '@')); number++, text++) {
		const char *operand = text + 1, *size = text - 1;
		const size_t length = strcspn(operand, " ");
		char *end = NULL;
		const int64_t offset = strtoll(operand + (*operand == '$'), &end, 0);
		const char *name = *end == '(' && !memchr(end, ',', operand + length - end)
					   ? whole_register(end + 1, strcspn(end + 1, ")"))
				   : end == operand && !memchr(operand, '(', length)
					   ? whole_register(operand, length)
					   : NULL;

		if (*operand == '$' && end == operand + length)
			output__printf(out, " arg%d=\\%" PRId64, number, offset);
		else if (name && *end == '(')
			output__printf(out, " arg%d=%+" PRId64 "(%s)", number, offset, name);
		else if (name)
			output__printf(out, " arg%d=%s", number, name);
		else
			continue;
		output__printf(out, ":%c%d", size[-1] == '-' ? 's' : 'u',
			       strchr("124", *size) ? 8 * (*size - '0') : 64);
	}
}

static struct error *place_markers(const struct probe_definition *definition,
				   const struct program *program, struct debug_source *debug,
				   struct named_probes *probes)
{
	AUTO_VECTOR struct markers markers = {};
	SCRATCH(arguments);

	TRY(point_at(definition, program__require_markers(program, definition->provider,
							  definition->function, &markers)));
	TRY(check_count(definition, markers.count));
	vector__for_each (marker, &markers) {
		AUTO_FREE char *padded = xasprintf("  %s", marker->arguments);
		uint64_t address = 0;

		elf_file__address_of(program->file, marker->offset, &address);
		print_marker_arguments(definition->arguments.count ? "" : padded, &arguments);
		TRY(debug_source__print_values(debug, address, definition, &arguments));
		add_probe(definition, program, marker->name,
			  xasprintf(marker->semaphore ? "%s:%#" PRIx64 "(%#" PRIx64 ")"
						      : "%s:%#" PRIx64,
				    program->path, marker->offset, marker->semaphore),
			  &arguments, probes);
	}
	return NULL;
}

static bool names_variables(const struct probe_definition *definition)
{
	vector__for_each (argument, &definition->arguments) {
		if (!strchr("%$@+-\\", *argument->value) || strcmp(argument->value, "$params") == 0)
			return true;
	}
	return false;
}

static struct error *find_places(const struct probe_definition *definition,
				 const struct placement_options *options,
				 struct debug_source *debug, struct program_symbols *places)
{
	const struct program *program = options->program;
	size_t kept = 0;

	if (definition->has_line)
		return debug_source__find_line(debug, definition, places);
	TRY(definition->on_return ? program__refuse_go(program) : NULL);

	OWNED(error) missing = program__require_functions(program, definition->function, places);

	vector__for_each (function, places) {
		TRY(program__check_instruction(program, function, definition->offset));
		function->address = definition->offset || !names_variables(definition)
					    ? function->address + definition->offset
					    : debug_source__skip_prologue(debug, function->address);
	}
	if (!options->no_inlines && !definition->on_return && !definition->offset)
		debug_source__find_inlined(debug, definition->function, places);
	vector__for_each (place, places) {
		if (!definition->file ||
		    debug_source__is_in_file(debug, place->address, definition->file))
			places->items[kept++] = *place;
		else
			free(place->name);
	}
	places->count = kept;
	if (definition->on_return && kept)
		log__warn_error(options->log,
				program__refuse_exceptions(program, definition->function));
	return kept ? NULL : STEAL(missing) ?: error__new("'%s' is not in '%s'", definition->function, definition->file);
}

struct error *probe_definition__place(const struct probe_definition *definition,
				      const struct placement_options *options,
				      struct named_probes *probes)
{
	const struct program *program = options->program;

	if (!program)
		return place_in_kernel(definition, probes);

	OWNED(debug_source) debug = debug_source__new(program);
	CLEANUP(program_symbols__deinit) struct program_symbols places = {};
	SCRATCH(arguments);

	if (strpbrk(program->path, " \t\n#"))
		return error__hint(
			error__new("tracefs takes no path with a space or a '#', such as '%s'",
				   program->path),
			"use -e uprobe:PATH:FUNCTION");
	if (definition->provider)
		return place_markers(definition, program, debug, probes);
	TRY(point_at(definition, find_places(definition, options, debug, &places)));
	TRY(check_count(definition, places.count));
	vector__for_each (place, &places) {
		TRY(debug_source__print_values(debug, place->address, definition, &arguments));
		add_probe(definition, program, place->name,
			  xasprintf("%s:%#" PRIx64, program->path,
				    program__offset(program, place->address)),
			  &arguments, probes);
	}
	return NULL;
}
