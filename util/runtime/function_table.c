#include "util/runtime/function_table.h"

enum { MOST_FUNCTIONS = 64 * 1024, MOST_BYTES = 16 << 20 };

void function_table__deinit(struct function_table *table)
{
	intern_table__deinit(&table->keys);
	vector__deinit(&table->is_told);
}

uint64_t function_table__add(struct function_table *table, uint64_t flags, uint32_t first_line,
			     const char *name, const char *path)
{
	const struct private_function head = { flags, first_line };
	SCRATCH(key);

	output__bytes(&key, &head, sizeof(head));
	output__bytes(&key, name, strlen(name) + 1);
	output__bytes(&key, path, strlen(path) + 1);
	return FUNCTION_BASE + flags +
	       (uint64_t)intern_table__add(&table->keys, key.data, key.length) * FUNCTION_LINES;
}

static void tell_one(struct function_table *table, uint64_t address, uint64_t time,
		     struct output *records)
{
	const uint32_t number = (uint32_t)(address / FUNCTION_LINES);
	const size_t payload = records->length + sizeof(struct private_header);

	if (number >= table->is_told.count || table->is_told.items[number])
		return;

	const struct intern_key key = intern_table__key(&table->keys, number);

	table->is_told.items[number] = true;
	private_record__append(records, PRIVATE_FUNCTION, time, key.bytes, key.size);
	memcpy(records->data + payload, &address, sizeof(address));
}

void function_table__tell(struct function_table *table, const uint64_t *addresses, size_t count,
			  uint64_t time, struct output *records)
{
	if (table->must_say_forget)
		private_record__append(records, PRIVATE_FUNCTION, time,
				       &(struct private_function){},
				       sizeof(struct private_function));
	table->must_say_forget = false;
	vector__extend(&table->is_told, intern_table__count(&table->keys));
	for (size_t i = 0; table->is_told.count && i < count; i++) {
		if (address__is_function(addresses[i]))
			tell_one(table, addresses[i] - addresses[i] % FUNCTION_LINES, time,
				 records);
	}
}

void function_table__begin_file(struct function_table *table)
{
	table->is_told.count = 0;
}

void function_table__trim(struct function_table *table)
{
	if (intern_table__count(&table->keys) < MOST_FUNCTIONS &&
	    table->keys.arena.total < MOST_BYTES)
		return;
	function_table__deinit(table);
	*table = (struct function_table){ .generation = table->generation + 1,
					  .must_say_forget = true };
}
