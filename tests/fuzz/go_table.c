/* Takes its input for the table of a Go program, and asks all about each function. */
#include "util/symbol/go/go_table.h"
#include "tests/fuzz/target.h"

enum { MOST_FUNCTIONS = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_segment all = { .file_size = size, .memory_size = size };
	const struct elf_file file = {
		.fd = -1, .image = (char *)data, .size = size, .segments = { &all, 1 }
	};
	struct go_table *table = go_table__new(&file, &(struct go_module){ 0, size, 0, 1 });
	struct go_function function, found;
	struct go_inlined_call call;

	for (uint32_t i = 0; table && i < MIN(go_table__count(table), MOST_FUNCTIONS); i++) {
		if (!go_table__function(table, i, &function) ||
		    !go_table__find(table, function.end - 1, &found))
			continue;

		const struct go_position position = go_table__position(table, &found, found.start);

		go_table__frame_size(table, &found, found.end - 1);
		if (strlen(found.name) > size || (position.path && strlen(position.path) > size) ||
		    (go_table__inlined_call(table, &found, found.start, &call) &&
		     strlen(call.name) > size))
			abort();
	}
	go_table__delete(table);
	return 0;
}
