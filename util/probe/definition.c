#include "util/probe/definition.h"

#include "util/base/text.h"

#include <ctype.h>

#define SPACES " \t\r\n"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { LONGEST_TEXT = 4096 };

struct scanner {
	struct probe_definition *definition;
	const char *at;
};

void probe_definition__deinit(struct probe_definition *definition)
{
	vector__deinit(&definition->arguments);
	arena__deinit(&definition->arena);
}

static struct error *fail(const struct scanner *scanner, struct error *error)
{
	return text__point(scanner->definition->text, scanner->at - scanner->definition->text,
			   error);
}

static const char *take(struct scanner *scanner, size_t length)
{
	scanner->at += length;
	return arena__string(&scanner->definition->arena, scanner->at - length, length);
}

static struct error *take_name(struct scanner *scanner, const char *stops, const char **name)
{
	const size_t length = strspn(scanner->at, NAME_LETTERS);

	if (!length || isdigit((unsigned char)*scanner->at))
		return fail(scanner,
			    error__usage("expected a name, which begins with a letter or '_'"));
	*name = take(scanner, length);
	return *scanner->at && strchr(stops, *scanner->at)
		       ? NULL
		       : fail(scanner, error__usage("a name has only letters, digits and '_'"));
}

static struct error *take_number(struct scanner *scanner, uint64_t *number)
{
	const struct scanner start = *scanner;

	return fail(&start, text__to_u64(take(scanner, strcspn(scanner->at, SPACES "%;")), number));
}

static bool has_name_first(const struct scanner *scanner)
{
	return scanner->at[strcspn(scanner->at, SPACES "=;@+%")] == '=';
}

static struct error *parse_event(struct scanner *scanner)
{
	struct probe_definition *definition = scanner->definition;

	TRY(take_name(scanner, ":=", &definition->event));
	if (*scanner->at++ == '=')
		return NULL;
	definition->group = definition->event;
	TRY(take_name(scanner, "=", &definition->event));
	scanner->at++;
	return NULL;
}

/* A C++ name holds pairs of colons. */
static size_t function_length(const char *text)
{
	size_t length = strcspn(text, SPACES "@+%;:");

	while (text[length] == ':' && text[length + 1] == ':')
		length += 2 + strcspn(text + length + 2, SPACES "@+%;:");
	return length;
}

static struct error *parse_point(struct scanner *scanner)
{
	struct probe_definition *definition = scanner->definition;
	const bool is_marked = *scanner->at == '%';

	scanner->at += is_marked;
	definition->point_offset = scanner->at - definition->text;
	definition->function = take(scanner, function_length(scanner->at));
	if (*scanner->at == ':' && (is_marked || text__after(definition->function, "sdt_")) &&
	    !isdigit((unsigned char)scanner->at[1])) {
		definition->provider =
			text__after(definition->function, "sdt_") ?: definition->function;
		scanner->at++;
		definition->function = take(scanner, strcspn(scanner->at, SPACES));
	} else if (*scanner->at == '@') {
		scanner->at++;
		definition->file = take(scanner, strcspn(scanner->at, SPACES "+%;:"));
	} else if (*scanner->at == ':' && strchr(definition->function, '.')) {
		definition->file = STEAL(definition->function);
	}
	if (definition->function && !*definition->function &&
	    !(definition->file && *scanner->at == ':'))
		return fail(scanner, error__usage("expected a function, or a file and a line"));
	definition->function =
		definition->function && *definition->function ? definition->function : NULL;
	definition->has_line = *scanner->at == ':';
	if (*scanner->at == ':' || *scanner->at == '+') {
		scanner->at++;
		TRY(take_number(scanner,
				definition->has_line ? &definition->line : &definition->offset));
	} else if (text__after(scanner->at, "%return")) {
		definition->on_return = true;
		scanner->at += strlen("%return");
	}
	if (*scanner->at == ';')
		return fail(scanner,
			    error__hint(error__usage("patterns for lines are not supported"),
					"give the line's number"));
	if (*scanner->at == '%' && !definition->on_return)
		return fail(scanner,
			    error__usage("expected '%%return', straight after the function"));
	return strchr(SPACES, *scanner->at)
		       ? NULL
		       : fail(scanner, error__usage("expected a space, and then an argument"));
}

static bool is_type(const char *type)
{
	return text__has_word("u8 u16 u32 u64 s8 s16 s32 s64 x8 x16 x32 x64 u s x char string "
			      "ustring symbol symstr",
			      type);
}

static struct error *parse_argument(struct scanner *scanner, struct probe_argument *argument)
{
	if (has_name_first(scanner)) {
		TRY(take_name(scanner, "=", &argument->name));
		scanner->at++;
	}
	argument->offset = scanner->at - scanner->definition->text;
	argument->value = take(scanner, strcspn(scanner->at, SPACES ":"));
	if (!*argument->value)
		return fail(scanner, error__usage("expected a variable, a register or $retval"));
	if (*scanner->at != ':')
		return NULL;

	const struct scanner start = { scanner->definition, ++scanner->at };

	argument->type = take(scanner, strcspn(scanner->at, SPACES));
	return is_type(argument->type)
		       ? NULL
		       : fail(&start,
			      error__hint(error__usage("'%s' is not a type that is supported",
						       argument->type),
					  "the types are u8 to u64, s8 to s64, x8 to x64, char, "
					  "string, ustring and symbol"));
}

struct error *probe_definition__parse(struct probe_definition *definition, const char *text)
{
	struct scanner scanner = { definition, text + strspn(text, SPACES) };

	definition->text = text;
	if (strlen(text) > LONGEST_TEXT)
		return error__usage("a probe's text is longer than %d bytes", LONGEST_TEXT);
	TRY(has_name_first(&scanner) ? parse_event(&scanner) : NULL);
	TRY(parse_point(&scanner));
	while (*(scanner.at += strspn(scanner.at, SPACES)))
		TRY(parse_argument(&scanner, vector__append(&definition->arguments)));
	return NULL;
}
