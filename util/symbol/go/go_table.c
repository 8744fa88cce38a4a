/* The layouts are those of pcHeader, _func and inlinedCall in Go's package runtime. */
#include "util/symbol/go/go_table.h"

#include "util/base/leb128.h"

enum { TOP_FRAME = 1, WRITES_SP = 2, INLINE_INDEXES = 2, INLINE_TREE = 3 };

/* Far above any real function's, and a bound on the time that one lookup can take. */
enum { MOST_STEPS = 1 << 20 };

/* The 32-bit words at the start of a function's record. */
enum field {
	FIELD_NAME = 1,
	FIELD_FRAME_SIZES = 4,
	FIELD_FILES,
	FIELD_LINES,
	FIELD_VALUE_TABLE_COUNT,
	FIELD_UNIT,
	FIELD_FLAGS_IN_1_18,
	FIELD_FLAGS,
};

enum part { PART_NAMES, PART_UNITS, PART_FILES, PART_VALUES, PART_FUNCTIONS, PART_COUNT };

struct table_header {
	uint32_t magic;
	uint8_t padding[2], instruction_size, pointer_size;
	uint64_t function_count, file_count, unused;
	uint64_t parts[PART_COUNT];
};

struct function_entry {
	uint32_t start, record;
};

struct go_table {
	const struct elf_file *file;
	struct go_module module;
	struct table_header header;
	uint8_t *bytes; /* a NUL follows them */
};

/* From an offset into a part to the end of the table. */
static struct cursor part_at(const struct go_table *table, enum part part, uint64_t offset)
{
	struct cursor cursor = cursor__over(table->bytes, table->module.table_size);

	cursor__bytes(&cursor, table->header.parts[part]);
	cursor__bytes(&cursor, offset);
	return cursor;
}

static const char *text_at(const struct go_table *table, enum part part, uint32_t offset)
{
	return (const char *)part_at(table, part, offset).at;
}

struct go_table *go_table__new(const struct elf_file *file, const struct go_module *module)
{
	struct go_table table = { file, *module };
	const struct table_header *header = &table.header;

	if (!elf_file__read_at(file, module->table, &table.header, sizeof(table.header)) ||
	    (header->magic != GO_1_18_MAGIC && header->magic != GO_1_20_MAGIC) ||
	    header->pointer_size != sizeof(uint64_t) ||
	    !(table.bytes = elf_file__copy(file, module->table, module->table_size)))
		return NULL;

	const struct cursor entries = part_at(&table, PART_FUNCTIONS, 0);

	if (header->function_count < cursor__left(&entries) / sizeof(struct function_entry))
		return xmemdup(&table, sizeof(table));
	free(table.bytes);
	return NULL;
}

void go_table__delete(struct go_table *table)
{
	if (table)
		free(table->bytes);
	free(table);
}

uint32_t go_table__count(const struct go_table *table)
{
	return table->header.function_count;
}

/* One more than there are functions: the last is where the text ends. */
static struct function_entry entry_at(const struct go_table *table, uint32_t number)
{
	const uint8_t *at = table->bytes + table->header.parts[PART_FUNCTIONS] +
			    number * sizeof(struct function_entry);

	return (struct function_entry){ load_u32(at), load_u32(at + sizeof(uint32_t)) };
}

static uint32_t word_at(struct cursor words, uint64_t index)
{
	cursor__array(&words, index, sizeof(uint32_t));
	return cursor__u32(&words);
}

/* The offsets of its value tables follow this word, and those of its data follow them. */
static enum field flags_field(const struct go_table *table)
{
	return table->header.magic == GO_1_18_MAGIC ? FIELD_FLAGS_IN_1_18 : FIELD_FLAGS;
}

bool go_table__function(const struct go_table *table, uint32_t number, struct go_function *function)
{
	if (number >= go_table__count(table))
		return false;

	const struct function_entry entry = entry_at(table, number);
	const struct cursor record = part_at(table, PART_FUNCTIONS, entry.record);
	const uint8_t flags = word_at(record, flags_field(table)) >> 8;

	*function = (struct go_function){
		.start = table->module.text + entry.start,
		.end = table->module.text + entry_at(table, number + 1).start,
		.name = text_at(table, PART_NAMES, word_at(record, FIELD_NAME)),
		.is_root = flags & TOP_FRAME,
		.switches_stacks = flags & WRITES_SP,
		.record = record,
	};
	return !record.overrun && function->start < function->end && *function->name;
}

bool go_table__find(const struct go_table *table, uint64_t address, struct go_function *function)
{
	const uint64_t offset = address - table->module.text;
	uint32_t first = 0;

	for (uint32_t count = go_table__count(table); count > 1; count -= count / 2)
		first += entry_at(table, first + count / 2).start <= offset ? count / 2 : 0;
	return go_table__function(table, first, function) && address >= function->start &&
	       address < function->end;
}

/* A value table is a list of changes, each with the length of code for which it holds. */
static int32_t value_at(const struct go_table *table, const struct go_function *function,
			uint64_t field, uint64_t address)
{
	const uint32_t offset = word_at(function->record, field);
	struct cursor steps = part_at(table, PART_VALUES, offset);
	uint64_t end = function->start;
	uint32_t value = UINT32_MAX;

	for (uint32_t step = 0; offset && step < MOST_STEPS; step++) {
		const uint32_t change = cursor__uleb128(&steps);

		end += cursor__uleb128(&steps) * table->header.instruction_size;
		if (steps.overrun || (!change && step))
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		if (address < end)
			return (int32_t)value;
	}
	return -1;
}

int32_t go_table__frame_size(const struct go_table *table, const struct go_function *function,
			     uint64_t address)
{
	return value_at(table, function, FIELD_FRAME_SIZES, address);
}

struct go_position go_table__position(const struct go_table *table,
				      const struct go_function *function, uint64_t address)
{
	const int32_t file = value_at(table, function, FIELD_FILES, address);
	const int32_t line = value_at(table, function, FIELD_LINES, address);

	if (file < 0 || line < 0)
		return (struct go_position){};

	const char *path =
		text_at(table, PART_FILES,
			word_at(part_at(table, PART_UNITS, 0),
				(uint64_t)word_at(function->record, FIELD_UNIT) + (uint32_t)file));

	return (struct go_position){ *path ? path : NULL, line };
}

/* Where the list of a function's inlined calls lies; 0 if it has none. */
static uint64_t inline_tree(const struct go_table *table, const struct go_function *function)
{
	const uint64_t value_tables = word_at(function->record, FIELD_VALUE_TABLE_COUNT);
	const uint32_t data_count = word_at(function->record, flags_field(table)) >> 24;
	const uint32_t offset =
		word_at(function->record, flags_field(table) + 1 + value_tables + INLINE_TREE);

	if (!table->module.function_data || value_tables <= INLINE_INDEXES ||
	    data_count <= INLINE_TREE || offset == UINT32_MAX)
		return 0;
	return table->module.function_data + offset;
}

bool go_table__inlined_call(const struct go_table *table, const struct go_function *function,
			    uint64_t address, struct go_inlined_call *call)
{
	const bool is_early = table->header.magic == GO_1_18_MAGIC;
	const size_t name_word = is_early ? 3 : 1; /* the site follows it */
	uint32_t words[5];
	const size_t size = (is_early ? 5 : 4) * sizeof(words[0]);
	const uint64_t tree = inline_tree(table, function);
	const int32_t index =
		tree ? value_at(table, function, flags_field(table) + 1 + INLINE_INDEXES, address)
		     : -1;

	if (index < 0 || !elf_file__read_at(table->file, tree + index * size, words, size))
		return false;
	*call = (struct go_inlined_call){ text_at(table, PART_NAMES, words[name_word]),
					  function->start + words[name_word + 1] };
	return *call->name;
}
