/* Reads the frames of a Python process from outside, which is always a little after its sample. */
#pragma once

#include "util/runtime/process_memory.h"
#include "util/runtime/python/code_table.h"

struct python_reader;

/* The table must outlive the reader. */
struct python_reader *python_reader__new(struct python_code_table *codes, uint64_t seed);
void python_reader__delete(struct python_reader *reader);

/* Both are valid until the reader's next call. */
struct python_reading {
	const struct python_stack *stack; /* NULL if there is none */
	const struct python_place *places; /* of each frame */
};

/* The frames of the thread whose stack holds an address. Their code is added to the table. */
struct python_reading python_reader__read(struct python_reader *reader,
					  struct process_memory *memory,
					  const struct python_process *process, uint64_t sp);

/* Whether the code object at an address still has that key. */
bool python_reader__confirm(struct python_reader *reader, struct process_memory *memory,
			    const struct python_process *process, uint64_t address, uint64_t key);
