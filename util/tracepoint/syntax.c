#include "util/tracepoint/syntax.h"

#include "util/base/intern.h"
#include "util/base/text.h"

#include <ctype.h>

/* Every kernel begins with this, and the library reads it from any payload by one format. */
#define TYPE_FIELD "\tfield:unsigned short common_type;\toffset:0;\tsize:2;"
#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

/* The library recurses once for each parenthesis and each operator. */
enum { MAX_NESTING = 64, MAX_OPERATORS = 8192, MAX_FIELDS = 1024, MAX_TYPE_WORDS = 8 };

struct fields {
	struct intern_table names;
	uint32_t sizes[2 * MAX_FIELDS]; /* by the id of the name */
};

struct scanner {
	char *format;
	const char *at;
	struct fields *fields;
	unsigned int long_size;
	unsigned int nesting, operators;
	bool after_colon; /* of a ?:, where the library crashes on an index */
	bool in_constant; /* where the library computes while it parses */
};

static bool take(struct scanner *scanner, const char *text)
{
	const char *rest = text__after(scanner->at, text);

	if (rest)
		scanner->at = rest;
	return rest;
}

static bool take_span(struct scanner *scanner, const char *characters, size_t most)
{
	const size_t length = strspn(scanner->at, characters);

	scanner->at += length;
	return length > 0 && length <= most;
}

static bool take_one_of(struct scanner *scanner, const char *characters)
{
	const bool found = *scanner->at && strchr(characters, *scanner->at);

	scanner->at += found;
	return found;
}

static bool take_word(struct scanner *scanner)
{
	return take_span(scanner, WORD, 512);
}

/* Such as "unsigned long args[6]" or "__data_loc char[] name". */
static bool take_declaration(struct scanner *scanner, uint32_t *id)
{
	unsigned int words = 0;
	const char *name = NULL;

	do {
		name = scanner->at;
		if (!take_word(scanner) || ++words > MAX_TYPE_WORDS)
			return false;
		if (take(scanner, "[")) {
			take_span(scanner, WORD " +-*/()<>", SIZE_MAX);
			if (!take(scanner, "]"))
				return false;
		}
	} while (take_span(scanner, " *", 8));
	*id = intern_table__add(&scanner->fields->names, name, strspn(name, WORD));
	return words > 1;
}

static bool take_fields(struct scanner *scanner)
{
	for (unsigned int count = 0; count < MAX_FIELDS && take(scanner, "\tfield:"); count++) {
		uint32_t id = 0;

		if (!take_declaration(scanner, &id) || !take(scanner, ";\toffset:") ||
		    !take_span(scanner, DIGITS, 5) || !take(scanner, ";\tsize:"))
			return false;
		scanner->fields->sizes[id] = strtoul(scanner->at, NULL, 10);
		if (!take_span(scanner, DIGITS, 5) ||
		    !(take(scanner, ";\tsigned:0;\n") || take(scanner, ";\tsigned:1;\n") ||
		      take(scanner, ";\n")))
			return false;
	}
	return take(scanner, "\n");
}

static char peek(struct scanner *scanner)
{
	scanner->at += strspn(scanner->at, " \t");
	return *scanner->at;
}

static bool take_token(struct scanner *scanner, const char *token)
{
	return peek(scanner) && take(scanner, token);
}

static bool take_name(struct scanner *scanner)
{
	return !isdigit((unsigned char)peek(scanner)) && take_word(scanner);
}

/* The field's id, or ID_NONE. */
static uint32_t take_field(struct scanner *scanner)
{
	peek(scanner);

	const uint32_t id =
		intern_table__find(&scanner->fields->names, scanner->at, strspn(scanner->at, WORD));

	return take_name(scanner) ? id : ID_NONE;
}

/* What follows a '%'. The library passes it on to printf, so no %n and no huge width. */
static bool take_conversion(struct scanner *scanner)
{
	scanner->at += strspn(scanner->at, "#-+ ");
	for (int part = 0; part < 2 && (part == 0 || take(scanner, ".")); part++) {
		if (isdigit((unsigned char)*scanner->at) && !take_span(scanner, DIGITS, 3))
			return false;
		take(scanner, "*");
	}

	const bool has_size =
		take(scanner, "hh") || take(scanner, "ll") || take_one_of(scanner, "hlLzZ");

	return take_one_of(scanner, has_size ? "diouxX" : "diouxXcsp%");
}

/* At any other character the library ends a string, and takes the rest of it for code. */
static bool is_string_character(char c)
{
	return (c >= ' ' && c <= '~') || c == '\n';
}

/* Adjacent literals are one string. */
static bool take_string(struct scanner *scanner, bool is_format)
{
	if (peek(scanner) != '"')
		return false;
	while (take_token(scanner, "\"")) {
		while (!take(scanner, "\"")) {
			const char c = *scanner->at++;

			if (!is_string_character(c) ||
			    (c == '\\' && !is_string_character(*scanner->at++)) ||
			    (c == '%' && is_format && !take_conversion(scanner)))
				return false;
		}
	}
	return true;
}

static bool take_expression(struct scanner *scanner);

static bool take_table_entry(struct scanner *scanner)
{
	scanner->in_constant = true;

	const bool taken = take_token(scanner, "{") && take_expression(scanner) &&
			   take_token(scanner, ",") && take_expression(scanner) &&
			   take_token(scanner, "}");

	scanner->in_constant = false;
	return taken;
}

/*
 * One letter of 'shape' for each argument: 'e' an expression, 's' a string, 'f' a field's name,
 * 'a' a dynamic array and 't' a { value, text }. A '*' lets the letter before it repeat.
 */
static bool take_arguments(struct scanner *scanner, const char *shape)
{
	for (;; shape += shape[1] != '*') {
		if ((*shape == 'e' && !take_expression(scanner)) ||
		    (*shape == 's' && !take_string(scanner, false)) ||
		    (*shape == 'f' && take_field(scanner) == ID_NONE) ||
		    (*shape == 'a' && !(take_token(scanner, "__get_dynamic_array(") &&
					take_arguments(scanner, "f"))) ||
		    (*shape == 't' && !take_table_entry(scanner)))
			return false;
		if (take_token(scanner, ")"))
			return shape[1] == '\0' || shape[1] == '*';
		if (shape[1] == '\0' || !take_token(scanner, ","))
			return false;
	}
}

/* NULL for one that the library does not know. */
static const char *shape_of_function(const char *name, size_t length)
{
	static const struct {
		const char *name, *shape;
	} functions[] = {
		{ "__print_flags", "est*" },
		{ "__print_symbolic", "et*" },
		{ "__print_hex", "ee" },
		{ "__print_hex_str", "ee" },
		{ "__print_array", "eee" },
		{ "__get_str", "f" },
		{ "__get_rel_str", "f" },
		{ "__get_bitmask", "f" },
		{ "__get_rel_bitmask", "f" },
		{ "__get_cpumask", "f" },
		{ "__get_rel_cpumask", "f" },
		{ "__get_dynamic_array", "f" },
		{ "__get_rel_dynamic_array", "f" },
		{ "__get_dynamic_array_len", "f" },
		{ "__get_rel_dynamic_array_len", "f" },
		{ "__builtin_expect", "ee" },
		/* Those of the plugins. */
		{ "is_writable_pte", "e" },
		{ "jbd2_dev_to_name", "e" },
		{ "jiffies_to_msecs", "e" },
		{ "xen_hypercall_name", "e" },
		{ "__le16_to_cpup", "a" },
		{ "scsi_trace_parse_cdb", "eae" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		if (strlen(functions[i].name) == length && !memcmp(functions[i].name, name, length))
			return functions[i].shape;
	}
	return NULL;
}

/* After a '(': takes a type's name and the ')', or nothing. */
static bool take_type(struct scanner *scanner)
{
	struct scanner ahead = *scanner;
	unsigned int words = 0;

	while (words < MAX_TYPE_WORDS && take_name(&ahead))
		words++;
	take_token(&ahead, "*");
	if (!words || !take_token(&ahead, ")"))
		return false;
	*scanner = ahead;
	return true;
}

static bool take_operand(struct scanner *scanner);

static bool take_parenthesis(struct scanner *scanner)
{
	struct scanner ahead = *scanner;

	/* A name in parentheses is a type only if an operand follows. */
	if (take_type(&ahead) && peek(&ahead) && strchr(WORD "(\"-", peek(&ahead))) {
		*scanner = ahead;
		return take_operand(scanner);
	}
	return take_expression(scanner) && take_token(scanner, ")");
}

/* Kernels write only plain numbers here, and the library loses its way in anything more. */
static bool take_index(struct scanner *scanner)
{
	return !take_token(scanner, "[") ||
	       (!scanner->after_colon && take_span(scanner, DIGITS, 4) && take(scanner, "]"));
}

/* After "sizeof(": takes its operand and the ')'. Gives 0 if the size is unknown. */
static uint32_t take_size(struct scanner *scanner)
{
	const struct {
		const char *type;
		uint32_t size;
	} types[] = {
		{ "u8)", 1 },
		{ "s8)", 1 },
		{ "char)", 1 },
		{ "u16)", 2 },
		{ "s16)", 2 },
		{ "short)", 2 },
		{ "u32)", 4 },
		{ "s32)", 4 },
		{ "int)", 4 },
		{ "u64)", 8 },
		{ "s64)", 8 },
		{ "long long)", 8 },
		{ "long)", scanner->long_size },
	};

	if (take_token(scanner, "REC->")) {
		const uint32_t id = take_field(scanner);

		return id != ID_NONE && take_token(scanner, ")") ? scanner->fields->sizes[id] : 0;
	}
	take(scanner, "unsigned ");
	take(scanner, "__");
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (take(scanner, types[i].type))
			return types[i].size;
	}
	return 0;
}

/* The library reads freed memory when it meets a sizeof, so the number is written over it. */
static bool replace_sizeof(struct scanner *scanner, const char *start)
{
	const uint32_t size = take_size(scanner);
	const int length = (int)(scanner->at - start);
	AUTO_FREE char *number = xasprintf("%-*u", length, size);

	memcpy(scanner->format + (start - scanner->format), number, length);
	return size > 0;
}

static bool take_primary(struct scanner *scanner)
{
	if (peek(scanner) == '"')
		return take_string(scanner, false);
	if (take(scanner, "'"))
		return take_span(scanner, WORD " !#$%&()*+,-./:;<=>?@[]^{|}~", 1) &&
		       take(scanner, "'");
	if (take(scanner, "("))
		return take_parenthesis(scanner);
	if (take(scanner, "REC->"))
		return !scanner->in_constant && take_field(scanner) != ID_NONE &&
		       take_index(scanner);

	const char *word = scanner->at;

	if (!take_word(scanner))
		return false;

	const size_t length = scanner->at - word;

	if (!take_token(scanner, "("))
		return length != strlen("REC") || !text__after(word, "REC");
	if (text__after(word, "sizeof") && length == strlen("sizeof"))
		return replace_sizeof(scanner, word);

	const char *shape = shape_of_function(word, length);

	return shape && !scanner->in_constant && take_arguments(scanner, shape) &&
	       (!text__after(word, "__get_dynamic_array(") || take_index(scanner));
}

static bool take_operand(struct scanner *scanner)
{
	if (++scanner->nesting > MAX_NESTING)
		return false;
	if (!take_token(scanner, "!!"))
		take_one_of(scanner, "-+!~");
	if (!take_primary(scanner))
		return false;
	scanner->nesting--;
	return true;
}

static bool take_operator(struct scanner *scanner)
{
	static const char *const operators[] = { "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
						 "<",  ">",  "&",  "|",	 "+",  "-",  "*" };

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		if (take_token(scanner, operators[i]))
			return true;
	}
	return false;
}

/*
 * The library divides constants while it parses, takes a name that it does not know for 0, and
 * regroups operators even across parentheses. So a divisor must be one value from the payload, or a
 * product of numbers.
 */
static bool is_safe_divisor(const char *start, const char *end)
{
	AUTO_FREE char *divisor = xstrndup(start, end - start);
	char *at = divisor;
	char *field = strstr(divisor, "REC->");
	int64_t product = 1;

	if (field)
		memset(field, ' ', strlen("REC->"));
	if (field || strstr(divisor, "__get_dynamic_array_len("))
		return divisor[strspn(divisor, WORD " ()")] == '\0';
	while (*(at += strspn(at, " ()*UL"))) {
		if (!isdigit((unsigned char)*at) ||
		    __builtin_mul_overflow(product, strtoll(at, &at, 0), &product))
			return false;
	}
	return product > 0 && strpbrk(divisor, DIGITS);
}

/* The library reads "a / b * c" as "a / (b * c)", so nothing of that rank may follow. */
static bool take_division(struct scanner *scanner)
{
	if (!take_token(scanner, "/") && !take(scanner, "%"))
		return true;

	const char *divisor = scanner->at;

	return !scanner->in_constant && ++scanner->operators <= MAX_OPERATORS &&
	       take_operand(scanner) && is_safe_divisor(divisor, scanner->at) &&
	       peek(scanner) != '*';
}

static bool take_operations(struct scanner *scanner)
{
	while (take_operand(scanner) && take_division(scanner) &&
	       ++scanner->operators <= MAX_OPERATORS) {
		if (take_token(scanner, "?")) {
			if (scanner->in_constant || !take_expression(scanner) ||
			    !take_token(scanner, ":"))
				return false;
			scanner->after_colon = true;
		} else if (!take_operator(scanner)) {
			return true;
		}
	}
	return false;
}

static bool take_expression(struct scanner *scanner)
{
	const bool outer_after_colon = scanner->after_colon;

	scanner->after_colon = false;

	const bool taken = take_operations(scanner);

	scanner->after_colon = outer_after_colon;
	return taken;
}

static bool take_print_format(struct scanner *scanner)
{
	if (!take_string(scanner, true))
		return false;
	while (take_token(scanner, ",")) {
		if (!take_expression(scanner))
			return false;
	}
	return peek(scanner) == '\0' || strcmp(scanner->at, "\n") == 0;
}

struct format_verdict tracepoint_syntax__check(char *format, unsigned int long_size)
{
	struct fields fields = {};
	struct scanner scanner = { format, format, &fields, long_size };
	struct format_verdict verdict = {};

	if (take(&scanner, "name: ") && take_word(&scanner) && take(&scanner, "\nID: ") &&
	    take_span(&scanner, DIGITS, 5) && take(&scanner, "\nformat:\n") &&
	    text__after(scanner.at, TYPE_FIELD) && take_fields(&scanner) && take_fields(&scanner) &&
	    take(&scanner, "print fmt: ")) {
		verdict.print_format = scanner.at;
		verdict.is_printable = take_print_format(&scanner);
	}
	intern_table__deinit(&fields.names);
	return verdict;
}
