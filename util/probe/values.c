#include "util/probe/values.h"

#include "util/unwind/unwind_arch.h"

#include <ctype.h>
#include <elf.h>
#include <inttypes.h>

const char *probe_register__name(uint64_t number)
{
	static const char *const x86[] = { "%ax",  "%dx",  "%cx",  "%bx", "%si",  "%di",
					   "%bp",  "%sp",  "%r8",  "%r9", "%r10", "%r11",
					   "%r12", "%r13", "%r14", "%r15" };
	static const char *const arm64[] = { "%x0",  "%x1",  "%x2",  "%x3",  "%x4",  "%x5",  "%x6",
					     "%x7",  "%x8",  "%x9",  "%x10", "%x11", "%x12", "%x13",
					     "%x14", "%x15", "%x16", "%x17", "%x18", "%x19", "%x20",
					     "%x21", "%x22", "%x23", "%x24", "%x25", "%x26", "%x27",
					     "%x28", "%x29", "%x30", "%sp" };
	const struct unwind_arch *arch = unwind_arch__find(NULL);

	if (arch && arch->elf_machine == EM_X86_64)
		return number < ARRAY_SIZE(x86) ? x86[number] : NULL;
	return arch && number < ARRAY_SIZE(arm64) ? arm64[number] : NULL;
}

static void value__deinit(struct value *value)
{
	free(value->base);
}

static void load(struct value *value)
{
	AUTO_FREE char *base = STEAL(value->base);

	/* An address that is fixed takes its offset within. */
	if (value->is_in_memory && *base == '\\')
		value->base = xasprintf("@+%#" PRIx64,
					(uint64_t)strtoull(base + 1, NULL, 0) + value->offset);
	else
		value->base = value->is_in_memory
				      ? xasprintf("%+" PRId64 "(%s)", value->offset, base)
				      : STEAL(base);
	value->is_in_memory = false;
	value->offset = 0;
}

static struct error *enter(struct value_source *source, struct value *value)
{
	if (value->type.kind != TYPE_POINTER && value->type.kind != TYPE_ARRAY)
		return error__usage("this follows what is no pointer or array");
	if (value->type.kind == TYPE_POINTER)
		load(value);
	value->is_in_memory = true;
	value->type = source->element(source, value->type);
	return NULL;
}

static size_t name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

/* Takes one "->member", ".member" or "[index]". */
static struct error *step(struct value_source *source, struct value *value, const char **at)
{
	char *end = NULL;
	int64_t offset = 0;

	if (**at == '[') {
		const int32_t index = (int32_t)strtol(*at + 1, &end, 0);

		if (*end != ']' || end == *at + 1)
			return error__usage("expected a number and ']'");
		TRY(enter(source, value));
		value->offset += index * (int64_t)(uint32_t)value->type.size;
		*at = end + 1;
		return NULL;
	}

	const char *start = text__after(*at, "->") ?: text__after(*at, ".");
	AUTO_FREE char *name = start ? xstrndup(start, name_length(start)) : NULL;

	if (!name)
		return error__usage("expected '->', '.' or '['");
	TRY(**at == '-' ? enter(source, value) : NULL);
	if (value->type.kind != TYPE_RECORD || !value->is_in_memory ||
	    !source->member(source, &value->type, name, &offset))
		return error__usage("there is no member '%s' that can be fetched", name);
	value->offset += offset;
	*at = start + strlen(name);
	return NULL;
}

static struct error *print_fetch(struct value_source *source, struct value *value, const char *type,
				 struct output *out)
{
	const bool is_string = type && text__has_word("string ustring", type);
	const char *sign = type
				   ?: value->type.kind == TYPE_SIGNED ? "s"
			      : value->type.kind == TYPE_UNSIGNED     ? "u"
								      : "x";

	if (is_string)
		TRY(enter(source, value));
	else if (value->type.kind >= TYPE_ARRAY || value->type.size > sizeof(uint64_t))
		return error__usage("only numbers, pointers and strings can be fetched: name a "
				    "member or an element");
	load(value);
	output__printf(out, "%s:%s", value->base, sign);
	if (!sign[1])
		output__unsigned(out, 8 * (value->type.size ?: sizeof(uint64_t)), 0);
	return NULL;
}

static struct error *print_expression(struct value_source *source, const char *text,
				      const struct probe_argument *argument, struct output *out)
{
	CLEANUP(value__deinit) struct value value = {};
	AUTO_FREE char *variable = xstrndup(argument->value, name_length(argument->value));
	const char *at = argument->value + strlen(variable), *name = argument->value;

	TRY(text__point(text, argument->offset, source->variable(source, variable, &value)));
	while (*at) {
		const size_t offset = argument->offset + (at - argument->value);

		name = *at == '[' ? name : at + strspn(at, "->.");
		TRY(text__point(text, offset, step(source, &value, &at)));
	}
	output__printf(out, " %.*s=", (int)name_length(argument->name ?: name),
		       argument->name ?: name);
	return text__point(text, argument->offset,
			   print_fetch(source, &value, argument->type, out));
}

/* Those that cannot be fetched are left out. */
static struct error *print_parameters(struct value_source *source, struct output *out)
{
	CLEANUP(text_list__deinit) struct text_list names = {};

	source->list_parameters(source, &names);
	vector__for_each (name, &names) {
		const size_t length = out->length;
		OWNED(error) error = print_expression(
			source, *name, &(struct probe_argument){ .value = *name }, out);

		out->length = error ? length : out->length;
	}
	return names.count ? NULL : error__new("no parameters are known there");
}

/* A register or $retval holds a string's address, where the kernel wants the string's own place. */
static void print_as_typed(const struct probe_argument *argument, struct output *out)
{
	const char *type = argument->type;
	const bool holds_address = type && text__has_word("string ustring", type) &&
				   strchr("%$", *argument->value) &&
				   strcmp(argument->value, "$comm") != 0;

	output__printf(out, " %s%s", argument->name ?: "", argument->name ? "=" : "");
	output__printf(out, holds_address ? "+0(%s)" : "%s", argument->value);
	if (type)
		output__printf(out, ":%s%s", type, type[1] ? "" : "64");
}

struct error *values__print(struct value_source *source, const struct probe_definition *definition,
			    struct output *out)
{
	vector__for_each (argument, &definition->arguments) {
		struct error *error = NULL;

		if (strcmp(argument->value, "$params") == 0)
			error = print_parameters(source, out);
		else if (strcmp(argument->value, "$vars") == 0)
			error = error__hint(error__usage("$vars is not supported"),
					    "name the variables, or use $params");
		else if (strcmp(argument->value, "$retval") == 0 && !definition->on_return)
			error = error__usage("$retval needs %%return after the function");
		else if (strchr("%$@+-\\", *argument->value))
			print_as_typed(argument, out);
		else if (definition->on_return)
			error = error__usage("variables are gone when a function returns");
		else
			TRY(print_expression(source, definition->text, argument, out));
		TRY(text__point(definition->text, argument->offset, error));
	}
	return NULL;
}
