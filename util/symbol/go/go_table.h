/*
 * The table by which a program in Go 1.18 or later knows its own functions, and which strip leaves:
 * names, lines, inlined calls and the sizes of frames. Nothing in it is trusted. It never changes,
 * so any thread may use it, for as long as its file is open.
 */
#pragma once

#include "util/symbol/elf/elf_file.h"

#define GO_1_18_MAGIC 0xfffffff0U
#define GO_1_20_MAGIC 0xfffffff1U

/* Addresses in the file. */
struct go_module {
	uint64_t table, table_size;
	uint64_t text;
	uint64_t function_data; /* 0 if it is not known, and so no inlined calls are */
};

struct go_function {
	uint64_t start, end; /* addresses */
	const char *name;
	bool is_root; /* nothing calls it */
	bool switches_stacks; /* so the size of its frame does not lead to its caller */
	struct cursor record;
};

struct go_position {
	const char *path; /* NULL if it is not known */
	uint32_t line;
};

struct go_inlined_call {
	const char *name;
	uint64_t site; /* an address whose position, and inlined call, are the caller's */
};

struct go_table;

/* NULL if there is no sound table. */
struct go_table *go_table__new(const struct elf_file *file, const struct go_module *module);
void go_table__delete(struct go_table *table);

uint32_t go_table__count(const struct go_table *table);
bool go_table__function(const struct go_table *table, uint32_t number,
			struct go_function *function);
bool go_table__find(const struct go_table *table, uint64_t address, struct go_function *function);

/* How far the stack pointer is below where it was at the function's start; -1 if unknown. */
int32_t go_table__frame_size(const struct go_table *table, const struct go_function *function,
			     uint64_t address);
/* That of the innermost function, inlined or not. */
struct go_position go_table__position(const struct go_table *table,
				      const struct go_function *function, uint64_t address);
/* The innermost one. False if there is none. */
bool go_table__inlined_call(const struct go_table *table, const struct go_function *function,
			    uint64_t address, struct go_inlined_call *call);
