/* The code objects that walks have told of, by their keys. A zeroed table is empty. */
#pragma once

#include "util/runtime/function_table.h"
#include "util/runtime/line_table.h"
#include "util/runtime/python/records.h"

#define JUST_TOLD UINT64_MAX

struct known_code {
	uint64_t key;
	uint64_t told_at; /* no later than this, on the samples' clock */
	char *name, *path;
	uint32_t first_line;
	uint32_t size; /* of its bytecode, as far as its lines tell */
	struct line_table lines;
	uint64_t function; /* or 0 */
	uint32_t generation; /* of that */
};

struct python_code_table {
	VECTOR(struct known_code) all;
	struct id_map by_key;
	size_t bytes;
};

void python_code_table__deinit(struct python_code_table *table);

/* Takes the bytes of a struct python_code. While the table is full, new ones are left out. */
void python_code_table__add(struct python_code_table *table, struct cursor record);
/* Valid until the table changes; or NULL. */
struct known_code *python_code_table__find(const struct python_code_table *table, uint64_t key);
/* Call it often. Samples up to 'passed' have been dealt with, and none so far is after 'latest'. */
void python_code_table__forget(struct python_code_table *table, uint64_t passed, uint64_t latest);

/* Its address with the line of an instruction; 0 for code that is not the program's. */
uint64_t known_code__function(struct known_code *code, struct function_table *functions,
			      uint64_t flags, int32_t instruction);
