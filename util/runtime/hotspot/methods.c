/* From a Method to its name, its source file and its lines. */
#include "util/runtime/hotspot/vm.h"

enum { LONGEST_SYMBOL = 1000, LONGEST_LINES = 64 * 1024, HAS_LINES = 1, WORD = sizeof(uint64_t) };

/* False unless it looks like a name. */
static bool read_symbol(struct hotspot *vm, uint64_t symbol, char *text)
{
	const size_t length =
		MIN(hotspot__get(vm, SYMBOL_LENGTH, symbol), (uint64_t)LONGEST_SYMBOL);

	text[length] = '\0';
	if (!length || !process_memory__read(
			       vm->memory, symbol + hotspot_layout__value(&vm->layout, SYMBOL_TEXT),
			       text, length))
		return false;
	for (size_t i = 0; i < length; i++) {
		if ((unsigned char)text[i] < ' ')
			return false;
	}
	return true;
}

static bool read_constant(struct hotspot *vm, uint64_t pool, uint64_t index, char *text)
{
	const uint64_t slot = pool + hotspot_layout__value(&vm->layout, POOL_SIZEOF) + index * WORD;

	return index && read_symbol(vm, process_memory__word(vm->memory, slot), text);
}

/* "java.util.HashMap.get", in "java/util/HashMap.java". 0 if there is no method. */
static uint64_t name_method(struct hotspot *vm, uint64_t constant_part)
{
	char name[LONGEST_SYMBOL + 1], class[LONGEST_SYMBOL + 1], file[LONGEST_SYMBOL + 1];
	const uint64_t pool = hotspot__get(vm, CONSTANT_PART_POOL, constant_part);

	if (!read_constant(vm, pool, hotspot__get(vm, CONSTANT_PART_NAME, constant_part), name) ||
	    !read_symbol(vm, hotspot__get(vm, CLASS_NAME, hotspot__get(vm, POOL_CLASS, pool)),
			 class))
		return 0;

	/* The name of a hidden class, such as a lambda's, ends with its address. */
	char *address = strstr(class, "+0x");

	if (address)
		*address = '\0';

	AUTO_FREE char *path =
		read_constant(vm, pool, hotspot__get(vm, POOL_SOURCE_FILE, pool), file)
			? xasprintf("%.*s%s", (int)(basename(class) - class), class, file)
			: xstrdup("[java]");

	for (char *slash = class; (slash = strchr(slash, '/'));)
		*slash = '.';

	AUTO_FREE char *whole = xasprintf("%s.%s", class, name);

	return function_table__add(vm->functions, 0, 0, whole, path);
}

static uint32_t read_signed(const struct hotspot *vm, struct cursor *bytes)
{
	const uint32_t value = hotspot_layout__number(&vm->layout, bytes);

	return value >> 1 ^ -(value & 1);
}

static int compare_offsets(const void *left, const void *right)
{
	return COMPARE(((const struct line_start *)left)->offset,
		       ((const struct line_start *)right)->offset);
}

/* They follow the bytecode, as the VM's CompressedLineNumberWriteStream wrote them. */
static void read_lines(struct hotspot *vm, uint64_t constant_part, struct java_method *method)
{
	enum { LONG_FORM = 0xff };
	const uint64_t start = method->bytecode + method->size;
	const uint64_t size = MIN(
		constant_part - start + hotspot__get(vm, CONSTANT_PART_WORDS, constant_part) * WORD,
		(uint64_t)LONGEST_LINES);
	AUTO_FREE uint8_t *copy = xmalloc(size + 1);
	struct cursor bytes = cursor__over(copy, size);

	method->lines.count = 0;
	if (!(hotspot__get(vm, CONSTANT_PART_FLAGS, constant_part) & HAS_LINES) ||
	    !process_memory__read(vm->memory, start, copy, size))
		return;
	for (uint32_t offset = 0, line = 0, pair; (pair = cursor__u8(&bytes));) {
		offset += pair == LONG_FORM ? read_signed(vm, &bytes) : pair >> 3;
		line += pair == LONG_FORM ? read_signed(vm, &bytes) : pair & 7;
		vector__push(&method->lines, (struct line_start){ offset, (int32_t)line });
	}
	vector__sort(&method->lines, compare_offsets);
	vm->bytes += method->lines.count * sizeof(struct line_start);
}

/* What cannot be read any more stays as it was, since the sample is older. */
static void check_method(struct hotspot *vm, uint64_t address, struct java_method *method)
{
	const uint64_t constant_part = hotspot__get(vm, METHOD_CONSTANT_PART, address);
	const uint64_t bytecode =
		constant_part + hotspot_layout__value(&vm->layout, CONSTANT_PART_SIZEOF);
	const uint64_t function = name_method(vm, constant_part);
	const bool was_in_use = method->function && method->checked_in + 1 == vm->round;

	if (!function && !was_in_use && !vm->memory->is_gone)
		method->function = 0;
	method->checked_in = vm->round;
	if (!function || (function == method->function && bytecode == method->bytecode))
		return;
	if (was_in_use)
		method->doubted_until = vm->round + ROUNDS_OF_DOUBT;
	method->function = function;
	method->bytecode = bytecode;
	method->size = hotspot__get(vm, CONSTANT_PART_CODE_SIZE, constant_part);
	read_lines(vm, constant_part, method);
	vm->news_in = vm->round;
}

const struct java_method *hotspot__method(struct hotspot *vm, uint64_t address)
{
	uint32_t index = id_map__get(&vm->method_by_address, address);

	if (!address || address % WORD)
		return NULL;
	if (index == ID_NONE) {
		index = vm->methods.count;
		id_map__set(&vm->method_by_address, address, index);
		vector__push(&vm->methods, (struct java_method){});
		vm->bytes += 2 * sizeof(struct java_method);
	}

	struct java_method *method = &vm->methods.items[index];

	if (method->checked_in != vm->round)
		check_method(vm, address, method);
	return method->function && vm->round >= method->doubted_until ? method : NULL;
}

void hotspot__forget_methods(struct hotspot *vm)
{
	vector__for_each (method, &vm->methods)
		vector__deinit(&method->lines);
	vector__deinit(&vm->methods);
	id_map__deinit(&vm->method_by_address);
}
