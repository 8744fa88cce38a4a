#include "util/tracepoint/program.h"

#include "util/base/digits.h"

#include <ctype.h>

/* Some fixed text, and then one conversion unless 'argument' is NULL. */
struct print_step {
	char text[16]; /* a copy of constant size is a store rather than a call */
	size_t length;
	const struct expression *argument;
	char conversion; /* d, u, x or s */
	bool zero_padded;
	int width; /* negative to pad on the right */
	unsigned int unused_bits; /* of the argument's 64 */
};

struct guard {
	const struct expression *expression;
	uint64_t least, most;
	const struct guard *condition; /* it applies only where this one holds; NULL for always */
};

enum {
	MAX_LENGTH = UINT16_MAX,
	MAX_MASK_SIZE = 1024,
	MAX_INSTRUCTION_SIZE = 15,
	MAX_ELEMENT_SIZE = 8,
	MAX_INDEX = MAX_LENGTH / MAX_ELEMENT_SIZE,
};

struct compiler {
	struct tracepoint_program *program;
	struct expression_compiler expressions;
	const struct tep_print_arg *next_argument;
	const struct guard *condition; /* of the branch of a ?: that is being guarded */
};

static void add_guard(struct compiler *compiler, const struct tep_print_arg *argument,
		      uint64_t least, uint64_t most)
{
	const struct guard guard = { expression__compile_number(&compiler->expressions, argument),
				     least, most, compiler->condition };

	if (guard.expression)
		vector__push(&compiler->program->guards, guard);
	else
		compiler->program->is_guarded = false;
}

static void guard_index(struct compiler *compiler, const struct tep_print_arg_op *op)
{
	const struct tep_print_arg *array = op->left;

	while (array && array->type == TEP_PRINT_TYPE)
		array = array->typecast.item;
	if (array && array->type == TEP_PRINT_FIELD) {
		const struct tep_format_field *field =
			tep_find_any_field(compiler->expressions.event, array->field.name);

		if (!field || field->elementsize > MAX_ELEMENT_SIZE)
			compiler->program->is_guarded = false;
	}
	add_guard(compiler, op->right, 0, MAX_INDEX);
}

/* The library takes any other value for an address, and follows it. */
static void guard_array(struct compiler *compiler, const struct tep_print_arg *array)
{
	if (!array || (array->type != TEP_PRINT_FIELD && array->type != TEP_PRINT_DYNAMIC_ARRAY))
		compiler->program->is_guarded = false;
}

/* The library allocates by the square of a mask's size. One outside the payload has length 0. */
static void guard_mask(struct compiler *compiler, const char *name)
{
	const struct tep_print_arg length = {
		.type = TEP_PRINT_DYNAMIC_ARRAY_LEN,
		.dynarray.field = tep_find_any_field(compiler->expressions.event, name),
	};

	add_guard(compiler, &length, 1, MAX_MASK_SIZE);
}

static void guard_argument(struct compiler *compiler, const struct tep_print_arg *argument);

/* So that "count ? total / count : 0" may be printed when the count is 0. */
static void guard_branch(struct compiler *compiler, const struct expression *test, bool outcome,
			 const struct tep_print_arg *branch)
{
	const struct guard condition = { test, outcome, outcome ? UINT64_MAX : 0,
					 compiler->condition };

	if (test)
		compiler->condition =
			arena__copy(&compiler->program->arena, &condition, sizeof(condition));
	guard_argument(compiler, branch);
	compiler->condition = condition.condition;
}

static void guard_operation(struct compiler *compiler, const struct tep_print_arg_op *op)
{
	if (op->op[0] == '/' || op->op[0] == '%')
		add_guard(compiler, op->right, 1, UINT64_MAX);
	if (op->op[0] == '[')
		guard_index(compiler, op);
	guard_argument(compiler, op->left);
	if (op->op[0] != '?') {
		guard_argument(compiler, op->right);
	} else if (op->right && op->right->type == TEP_PRINT_OP && op->right->op.op[0] == ':') {
		const struct expression *test =
			expression__compile_number(&compiler->expressions, op->left);

		guard_branch(compiler, test, true, op->right->op.left);
		guard_branch(compiler, test, false, op->right->op.right);
	} else {
		compiler->program->is_guarded = false;
	}
}

static void guard_argument(struct compiler *compiler, const struct tep_print_arg *argument)
{
	if (!argument)
		return;
	switch (argument->type) {
	case TEP_PRINT_OP:
		guard_operation(compiler, &argument->op);
		break;
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		guard_array(compiler, argument->hex.field);
		add_guard(compiler, argument->hex.size, 0, MAX_LENGTH);
		guard_argument(compiler, argument->hex.size);
		break;
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		if (!argument->dynarray.field ||
		    argument->dynarray.field->flags & TEP_FIELD_IS_RELATIVE)
			compiler->program->is_guarded = false;
		break;
	case TEP_PRINT_INT_ARRAY:
		guard_array(compiler, argument->int_array.field);
		add_guard(compiler, argument->int_array.count, 0, MAX_INDEX);
		add_guard(compiler, argument->int_array.el_size, 1, MAX_ELEMENT_SIZE);
		guard_argument(compiler, argument->int_array.count);
		guard_argument(compiler, argument->int_array.el_size);
		break;
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_CPUMASK:
		guard_mask(compiler, argument->bitmask.bitmask);
		break;
	case TEP_PRINT_TYPE:
		guard_argument(compiler, argument->typecast.item);
		break;
	case TEP_PRINT_FLAGS:
		guard_argument(compiler, argument->flags.field);
		break;
	case TEP_PRINT_SYMBOL:
		guard_argument(compiler, argument->symbol.field);
		break;
	case TEP_PRINT_FUNC:
		for (const struct tep_print_arg *inner = argument->func.args; inner;
		     inner = inner->next)
			guard_argument(compiler, inner);
		break;
	default:
		break;
	}
}

static const struct tep_print_arg *take_argument(struct compiler *compiler)
{
	const struct tep_print_arg *argument = compiler->next_argument;

	if (argument)
		compiler->next_argument = argument->next;
	else
		compiler->program->is_guarded = false;
	return argument;
}

static unsigned int bits_of_length_modifier(const char *modifier, size_t length, int long_size)
{
	if (length == 0)
		return 32;
	if (*modifier == 'h')
		return length == 1 ? 16 : 8;
	return length == 1 && *modifier != 'L' ? 8 * long_size : 64;
}

/* 'at' follows a '%'. Leaves the step's argument NULL unless the conversion is a plain one. */
static const char *compile_conversion(struct compiler *compiler, const char *at,
				      struct print_step *step)
{
	const char *modifier = at + strspn(at, "#-+ .*0123456789");
	const char *letter = modifier + strspn(modifier, "hlLzZ");
	const bool left_aligned = *at == '-';
	char *end_of_width = NULL;

	for (const char *star = at; star < modifier; star++) {
		if (*star == '*')
			add_guard(compiler, take_argument(compiler), 0, MAX_LENGTH);
	}

	const struct tep_print_arg *argument = take_argument(compiler);
	const int long_size = tep_get_long_size(compiler->expressions.event->tep);

	step->zero_padded = *at == '0';
	step->width =
		isdigit((unsigned char)at[left_aligned]) ? (int)strtol(at, &end_of_width, 10) : 0;
	step->conversion = *letter == 'i' ? 'd' : *letter;
	step->unused_bits = 64 - bits_of_length_modifier(modifier, letter - modifier, long_size);
	if ((end_of_width ? end_of_width : at) != modifier || !*letter)
		return letter + (*letter != '\0');
	if (strchr("diux", *letter))
		step->argument = expression__compile_number(&compiler->expressions, argument);
	else if (*letter == 's' && !step->width)
		step->argument = expression__compile_text(&compiler->expressions, argument);
	return letter + 1;
}

static void compile_format(struct compiler *compiler, const char *at)
{
	struct tracepoint_program *program = compiler->program;

	program->has_steps = !strchr(at, '\\');
	while (*at) {
		struct print_step step = {};

		while (*at && step.length < sizeof(step.text) && (*at != '%' || at[1] == '%')) {
			step.text[step.length++] = *at;
			at += *at == '%' ? 2 : 1;
		}
		if (*at == '%' && at[1] != '%') {
			at = compile_conversion(compiler, at + 1, &step);
			program->has_steps &= step.argument != NULL;
		}
		vector__push(&program->steps, step);
	}
}

/* The KVM plugin dumps 'len' bytes into a buffer that has room for one x86 instruction. */
static void guard_plugin(struct compiler *compiler)
{
	const struct tep_print_arg length = { .type = TEP_PRINT_FIELD, .field.name = "len" };

	if (strcmp(compiler->expressions.event->name, "kvm_emulate_insn") == 0)
		add_guard(compiler, &length, 0, MAX_INSTRUCTION_SIZE);
}

void tracepoint_program__init(struct tracepoint_program *program, struct tep_event *event)
{
	struct compiler compiler = { program, { event, &program->arena }, event->print_fmt.args };

	*program = (struct tracepoint_program){ .is_guarded = true };
	guard_plugin(&compiler);
	if (event->flags & TEP_EVENT_FL_FAILED)
		return;
	compile_format(&compiler, event->print_fmt.format);
	for (const struct tep_print_arg *argument = event->print_fmt.args; argument;
	     argument = argument->next)
		guard_argument(&compiler, argument);
}

void tracepoint_program__deinit(struct tracepoint_program *program)
{
	arena__deinit(&program->arena);
	vector__deinit(&program->steps);
	vector__deinit(&program->guards);
}

static void print_number(const struct print_step *step, uint64_t value, struct output *out)
{
	const uint64_t unsigned_value = value << step->unused_bits >> step->unused_bits;
	const int64_t signed_value = (int64_t)(value << step->unused_bits) >> step->unused_bits;
	const bool negative = step->conversion == 'd' && signed_value < 0;

	if (LIKELY(!step->width && !negative && step->conversion != 'x'))
		out->length = digits__exactly(output__reserve(out, DIGITS_ROOM), unsigned_value,
					      decimal_digits(unsigned_value)) -
			      out->data;
	else if (step->zero_padded && step->conversion == 'x')
		output__printf(out, "%0*llx", step->width, (unsigned long long)unsigned_value);
	else if (step->zero_padded && negative)
		output__printf(out, "%0*lld", step->width, (long long)signed_value);
	else if (step->zero_padded)
		output__zero_padded(out, unsigned_value, step->width);
	else if (step->conversion == 'x')
		output__hex(out, unsigned_value, step->width);
	else if (negative)
		output__signed(out, signed_value, step->width);
	else
		output__unsigned(out, unsigned_value, step->width);
}

void tracepoint_program__run(const struct tracepoint_program *program, struct payload payload,
			     struct output *out)
{
	vector__for_each (step, &program->steps) {
		memcpy(output__reserve(out, sizeof(step->text)), step->text, sizeof(step->text));
		out->length += step->length;
		if (step->conversion == 's')
			expression__print(step->argument, payload, out);
		else if (step->argument)
			print_number(step, expression__number(step->argument, payload), out);
	}
}

static bool guard__holds(const struct guard *guard, struct payload payload)
{
	const uint64_t value = expression__number(guard->expression, payload);

	return value >= guard->least && value <= guard->most;
}

static bool guard__applies(const struct guard *guard, struct payload payload)
{
	while ((guard = guard->condition)) {
		if (!guard__holds(guard, payload))
			return false;
	}
	return true;
}

bool tracepoint_program__is_safe(const struct tracepoint_program *program, struct payload payload)
{
	vector__for_each (guard, &program->guards) {
		if (!guard__holds(guard, payload) && guard__applies(guard, payload))
			return false;
	}
	return program->is_guarded;
}
