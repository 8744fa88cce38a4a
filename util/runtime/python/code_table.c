/* CPython's Objects/lnotab_notes.txt and InternalDocs/code_objects.md describe the lines. */
#include "util/runtime/python/code_table.h"

enum { MOST_BYTES = 32 << 20, UNIT = 2, LONGEST_LAST_LINE = 256 };

static size_t weight_of(const struct known_code *code)
{
	return 2 * sizeof(*code) + strlen(code->name) + strlen(code->path) +
	       code->lines.capacity * sizeof(struct line_start);
}

static void known_code__deinit(struct known_code *code)
{
	free(code->name);
	free(code->path);
	vector__deinit(&code->lines);
}

void python_code_table__deinit(struct python_code_table *table)
{
	vector__for_each (code, &table->all)
		known_code__deinit(code);
	vector__deinit(&table->all);
	id_map__deinit(&table->by_key);
}

/* Python stands for each byte of a path that is not UTF-8 by a lone surrogate. */
static char *to_utf8(const void *characters, struct python_text text, size_t most)
{
	struct cursor from = cursor__over(characters, MIN(text.size, most));
	char *result = xmalloc(2 * most + 1), *to = result;

	while (cursor__left(&from)) {
		const uint32_t code = text.width == 1	? cursor__u8(&from)
				      : text.width == 2 ? cursor__u16(&from)
							: cursor__u32(&from);
		const int tail = code < 0x80 || code - 0xdc80 < 0x80 ? 0
				 : code < 0x800			     ? 1
				 : code < 0x10000		     ? 2
								     : 3;

		*to++ = (char)(tail ? 0xff80 >> tail | code >> 6 * tail : code);
		for (int i = tail; i--;)
			*to++ = (char)(0x80 | (code >> 6 * i & 0x3f));
	}
	*to++ = '\0';
	return xreallocarray(result, to - result, 1);
}

/* In 3.9, each pair says how far it is to the next line. */
static void read_pairs_of_starts(struct known_code *code, struct cursor pairs)
{
	uint32_t line = code->first_line;

	line_table__add(&code->lines, 0, line);
	while (cursor__left(&pairs) >= 2) {
		code->size += cursor__u8(&pairs);
		line += (int8_t)cursor__u8(&pairs);
		line_table__add(&code->lines, code->size, line);
	}
	code->size += LONGEST_LAST_LINE;
}

/* In 3.10, each gives the length of a range and its line. */
static void read_pairs_of_ranges(struct known_code *code, struct cursor pairs)
{
	for (uint32_t line = code->first_line; cursor__left(&pairs) >= 2;) {
		const uint8_t length = cursor__u8(&pairs);
		const int change = (int)(cursor__u8(&pairs) ^ 0x80U) + INT8_MIN;

		line += change == INT8_MIN ? 0 : change;
		if (length)
			line_table__add(&code->lines, code->size, line);
		code->size += length;
	}
}

static uint32_t read_signed(struct cursor *bytes)
{
	uint32_t value = 0;

	for (uint32_t shift = 0, byte = 0x40; byte & 0x40 && shift < 32; shift += 6) {
		byte = cursor__u8(bytes);
		value |= (byte & 0x3f) << shift;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

/* Later, only the first byte of an entry has its top bit set. Code without a line keeps the last.
 */
static void read_locations(struct known_code *code, struct cursor bytes)
{
	enum { ONE_LINE = 10, NO_COLUMNS = 13, LONG = 14 };

	for (uint32_t line = code->first_line; cursor__left(&bytes);) {
		const uint8_t first = cursor__u8(&bytes), form = first >> 3 & 15;

		if (!(first & 0x80))
			continue;
		if (form == NO_COLUMNS || form == LONG)
			line += read_signed(&bytes);
		else if (form > ONE_LINE && form < NO_COLUMNS)
			line += form - ONE_LINE;
		line_table__add(&code->lines, code->size, line);
		code->size += ((first & 7) + 1) * UNIT;
	}
}

void python_code_table__add(struct python_code_table *table, struct cursor record)
{
	const size_t head_size = offsetof(struct python_code, lines);
	const uint8_t *head = cursor__bytes(&record, head_size);
	struct python_code told;

	if (!head)
		return;
	memcpy(&told, head, head_size);

	const struct cursor lines = cursor__slice(&record, told.lines_size);
	struct known_code *known = python_code_table__find(table, told.key);

	if (known)
		known->told_at = JUST_TOLD;
	if (known || table->bytes >= MOST_BYTES)
		return;

	struct known_code code = { told.key, JUST_TOLD,
				   to_utf8(told.name, told.name_text, PYTHON_NAME_SIZE),
				   to_utf8(told.path, told.path_text, PYTHON_PATH_SIZE),
				   told.first_line };

	(told.minor == 9    ? read_pairs_of_starts
	 : told.minor == 10 ? read_pairs_of_ranges
			    : read_locations)(&code, lines);
	if (told.lines_size == PYTHON_LINES_SIZE)
		line_table__add(&code.lines, code.size, 0);
	table->bytes += weight_of(&code);
	id_map__set(&table->by_key, code.key, table->all.count);
	vector__push(&table->all, code);
}

struct known_code *python_code_table__find(const struct python_code_table *table, uint64_t key)
{
	const uint32_t index = id_map__get(&table->by_key, key);

	return index == ID_NONE ? NULL : &table->all.items[index];
}

void python_code_table__forget(struct python_code_table *table, uint64_t passed, uint64_t latest)
{
	size_t kept = 0;

	vector__for_each (code, &table->all) {
		code->told_at = MIN(code->told_at, latest);
		if (code->told_at + (2ULL << PYTHON_RETELLING_BITS) >= passed) {
			id_map__set(&table->by_key, code->key, kept);
			table->all.items[kept++] = *code;
			continue;
		}
		table->bytes -= weight_of(code);
		id_map__remove(&table->by_key, code->key);
		known_code__deinit(code);
	}
	table->all.count = kept;
}

uint64_t known_code__function(struct known_code *code, struct function_table *functions,
			      uint64_t flags, int32_t instruction)
{
	/* From 3.13 on, a frame of this code stands between a class's caller and its __init__. */
	if (strcmp(code->path, "__init__") == 0)
		return 0;
	if (!code->function || code->generation != functions->generation ||
	    (code->function & FUNCTION_FOLDS_INTERPRETER) != flags)
		code->function = function_table__add(functions, flags, code->first_line, code->name,
						     code->path);
	code->generation = functions->generation;

	const int32_t line = line_table__find(&code->lines, MAX(instruction, 0));

	return function__at_line(code->function, line);
}
