#include "util/tracepoint/expression.h"

#include <ctype.h>

/* An operator of one or two characters, as a number for a switch. */
#define OPERATOR(first, second) ((first) | (second) << 8)

struct table_entry {
	uint64_t value;
	const char *text;
};

struct expression {
	enum { CONSTANT, FIELD, LENGTH, OPERATION, CHOICE, FLAGS, SYMBOL } kind;
	int symbol;
	uint64_t value;
	const char *text; /* of a constant; between flags */
	const struct tep_format_field *field;
	const struct expression *condition, *left, *right; /* a table is looked up by 'left' */
	const struct table_entry *table; /* ends with a NULL text */
};

typedef const struct expression *compile_function(const struct expression_compiler *compiler,
						  const struct tep_print_arg *argument);

static uint64_t operate(int symbol, uint64_t left, uint64_t right)
{
	switch (symbol) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	case '/':
		return right ? left / right : 0;
	case '%':
		return right ? left % right : 0;
	case '&':
		return left & right;
	case '|':
		return left | right;
	case '~':
		return ~right;
	case '!':
		return !right;
	case '<':
		return left < right;
	case '>':
		return left > right;
	case OPERATOR('<', '<'):
		return left << right % 64;
	case OPERATOR('>', '>'):
		return left >> right % 64;
	case OPERATOR('<', '='):
		return left <= right;
	case OPERATOR('>', '='):
		return left >= right;
	case OPERATOR('=', '='):
		return left == right;
	case OPERATOR('!', '='):
		return left != right;
	case OPERATOR('&', '&'):
		return left && right;
	default:
		return left || right;
	}
}

/* 0 for an array that does not lie within the payload. */
static uint64_t length_of(struct payload payload, const struct tep_format_field *array)
{
	const uint64_t claimed = payload__number(payload, array) >> 16;

	return payload__array(payload, array).size == claimed ? claimed : 0;
}

static uint64_t evaluate(const struct expression *expression, struct payload payload)
{
	while (expression->kind == CHOICE)
		expression = expression__number(expression->condition, payload) ? expression->left
										: expression->right;
	if (expression->kind == FIELD)
		return payload__number(payload, expression->field);
	if (expression->kind == CONSTANT)
		return expression->value;
	if (expression->kind == LENGTH)
		return length_of(payload, expression->field);
	return operate(expression->symbol, expression__number(expression->left, payload),
		       expression__number(expression->right, payload));
}

/* The usual case is apart, so that it is inlined. */
uint64_t expression__number(const struct expression *expression, struct payload payload)
{
	return LIKELY(expression->kind == FIELD) ? payload__number(payload, expression->field)
						 : evaluate(expression, payload);
}

static void print_unnamed(uint64_t value, struct output *out)
{
	output__text(out, "0x");
	output__hex(out, value, 0);
}

static void print_flags(const struct expression *flags, uint64_t value, struct output *out)
{
	const char *separator = "";

	for (const struct table_entry *flag = flags->table; value && flag->text; flag++) {
		if ((int64_t)flag->value > 0 && (value & flag->value) == flag->value) {
			output__text(out, separator);
			output__text(out, flag->text);
			separator = flags->text;
			value &= ~flag->value;
		}
	}
	if (value) {
		output__text(out, separator);
		print_unnamed(value, out);
	}
}

static void print_symbol(const struct table_entry *entry, uint64_t value, struct output *out)
{
	while (entry->text && entry->value != value)
		entry++;
	if (entry->text)
		output__text(out, entry->text);
	else
		print_unnamed(value, out);
}

void expression__print(const struct expression *expression, struct payload payload,
		       struct output *out)
{
	while (expression->kind == CHOICE)
		expression = expression__number(expression->condition, payload) ? expression->left
										: expression->right;
	if (expression->kind == FIELD) {
		const struct payload text = payload__text(payload, expression->field);

		output__bytes(out, text.bytes, text.size);
	} else if (expression->kind == FLAGS) {
		print_flags(expression, expression__number(expression->left, payload), out);
	} else if (expression->kind == SYMBOL) {
		print_symbol(expression->table, expression__number(expression->left, payload), out);
	} else {
		output__text(out, expression->text);
	}
}

static const struct expression *keep(const struct expression_compiler *compiler,
				     struct expression expression)
{
	return arena__copy(compiler->arena, &expression, sizeof(expression));
}

static const struct expression *constant(const struct expression_compiler *compiler, uint64_t value)
{
	return keep(compiler, (struct expression){ .kind = CONSTANT, .value = value });
}

static const struct expression *operation(const struct expression_compiler *compiler, int symbol,
					  const struct expression *left,
					  const struct expression *right)
{
	if (!left || !right)
		return NULL;
	if (left->kind == CONSTANT && right->kind == CONSTANT)
		return constant(compiler, operate(symbol, left->value, right->value));
	return keep(compiler,
		    (struct expression){ OPERATION, symbol, .left = left, .right = right });
}

static const struct expression *compile_field(const struct expression_compiler *compiler,
					      const char *name,
					      bool (*is_suitable)(const struct tep_format_field *))
{
	const struct tep_format_field *field = tep_find_any_field(compiler->event, name);

	if (!field || !is_suitable(field))
		return NULL;
	return keep(compiler, (struct expression){ .kind = FIELD, .field = field });
}

/* The library holds "a ? b : c" as "a ? (b : c)". */
static const struct expression *compile_choice(const struct expression_compiler *compiler,
					       const struct tep_print_arg_op *choice,
					       compile_function *compile_branch)
{
	if (strcmp(choice->op, "?") != 0 || !choice->right || choice->right->type != TEP_PRINT_OP)
		return NULL;

	const struct expression compiled = {
		.kind = CHOICE,
		.condition = expression__compile_number(compiler, choice->left),
		.left = compile_branch(compiler, choice->right->op.left),
		.right = compile_branch(compiler, choice->right->op.right),
	};

	return compiled.condition && compiled.left && compiled.right ? keep(compiler, compiled)
								     : NULL;
}

static const struct expression *compile_operation(const struct expression_compiler *compiler,
						  const struct tep_print_arg_op *op)
{
	AUTO_FREE char *spaced = xasprintf(" %s ", op->op);

	if (!strstr(" + - * / % & | ~ ! < > << >> <= >= == != && || ", spaced))
		return compile_choice(compiler, op, expression__compile_number);
	return operation(compiler, OPERATOR(op->op[0], op->op[1]),
			 expression__compile_number(compiler, op->left),
			 expression__compile_number(compiler, op->right));
}

static const struct expression *compile_cast(const struct expression_compiler *compiler,
					     const struct tep_print_arg_typecast *cast)
{
	static const struct {
		const char *type;
		uint64_t mask;
	} casts[] = {
		{ "u8", UINT8_MAX },
		{ "u16", UINT16_MAX },
		{ "u32", UINT32_MAX },
		{ "int", UINT32_MAX },
		{ "unsigned int", UINT32_MAX },
		{ "u64", UINT64_MAX },
		{ "long", UINT64_MAX },
		{ "unsigned long", UINT64_MAX },
		{ "long long", UINT64_MAX },
		{ "unsigned long long", UINT64_MAX },
		{ "void *", UINT64_MAX },
	};

	for (size_t i = 0; i < ARRAY_SIZE(casts); i++) {
		if (strcmp(cast->type, casts[i].type) == 0)
			return operation(compiler, '&',
					 expression__compile_number(compiler, cast->item),
					 constant(compiler, casts[i].mask));
	}
	return NULL;
}

static const struct expression *compile_length(const struct expression_compiler *compiler,
					       const struct tep_format_field *array)
{
	if (!array || !(array->flags & TEP_FIELD_IS_DYNAMIC))
		return NULL;
	return keep(compiler, (struct expression){ .kind = LENGTH, .field = array });
}

const struct expression *expression__compile_number(const struct expression_compiler *compiler,
						    const struct tep_print_arg *argument)
{
	if (!argument)
		return NULL;
	switch (argument->type) {
	case TEP_PRINT_NULL: /* the left of a unary operator */
		return constant(compiler, 0);
	case TEP_PRINT_ATOM:
		return constant(compiler, strtoull(argument->atom.atom, NULL, 0));
	case TEP_PRINT_FIELD:
		return compile_field(compiler, argument->field.name, trace_field__is_number);
	case TEP_PRINT_TYPE:
		return compile_cast(compiler, &argument->typecast);
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return compile_length(compiler, argument->dynarray.field);
	case TEP_PRINT_OP:
		return compile_operation(compiler, &argument->op);
	default:
		return NULL;
	}
}

static const struct expression *compile_lookup(const struct expression_compiler *compiler,
					       struct expression lookup,
					       const struct tep_print_arg *key,
					       const struct tep_print_flag_sym *entries)
{
	AUTO_VECTOR VECTOR(struct table_entry) table = {};

	for (; entries; entries = entries->next) {
		const uint64_t value = strtoull(entries->value, NULL, 0);

		/* The library has its own ideas of names and of negative values. */
		if (!isdigit((unsigned char)entries->value[0]) || (int64_t)value < 0 ||
		    !entries->str)
			return NULL;
		vector__push(&table, (struct table_entry){ value, entries->str });
	}
	vector__append(&table);
	lookup.table =
		arena__copy(compiler->arena, table.items, table.count * sizeof(*table.items));
	lookup.left = expression__compile_number(compiler, key);
	return lookup.left ? keep(compiler, lookup) : NULL;
}

static bool is_inline_text(const struct tep_format_field *field)
{
	return trace_field__is_text(field) && !(field->flags & TEP_FIELD_IS_DYNAMIC);
}

static bool is_dynamic_text(const struct tep_format_field *field)
{
	return trace_field__is_text(field) && field->flags & TEP_FIELD_IS_DYNAMIC;
}

const struct expression *expression__compile_text(const struct expression_compiler *compiler,
						  const struct tep_print_arg *argument)
{
	if (!argument)
		return NULL;
	switch (argument->type) {
	case TEP_PRINT_ATOM:
		return keep(compiler, (struct expression){ CONSTANT, .text = argument->atom.atom });
	case TEP_PRINT_FIELD:
		return compile_field(compiler, argument->field.name, is_inline_text);
	case TEP_PRINT_STRING:
		return compile_field(compiler, argument->string.string, is_dynamic_text);
	case TEP_PRINT_FLAGS:
		return compile_lookup(
			compiler, (struct expression){ FLAGS, .text = argument->flags.delim ?: "" },
			argument->flags.field, argument->flags.flags);
	case TEP_PRINT_SYMBOL:
		return compile_lookup(compiler, (struct expression){ SYMBOL },
				      argument->symbol.field, argument->symbol.symbols);
	case TEP_PRINT_OP:
		return compile_choice(compiler, &argument->op, expression__compile_text);
	default:
		return NULL;
	}
}
