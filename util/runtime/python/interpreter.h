/* What the file of a CPython says of itself. */
#pragma once

#include "util/runtime/python/records.h"
#include "util/symbol/elf/elf_exports.h"

#define PYTHON_RUNTIME "_PyRuntime"
#define PYTHON_EVALUATOR "_PyEval_EvalFrameDefault"

enum { PYTHON_OLDEST = 9, PYTHON_NEWEST = 14, MOST_EVALUATOR_PARTS = 4 };

struct address_range {
	uint64_t start, size;
};

/* Addresses are the file's. */
struct python_interpreter {
	struct python_process process;
	bool is_known; /* otherwise only the version in its layout is, or 0 for an early one */
	bool is_free_threaded;
	bool is_alone; /* in its file, rather than part of a larger program */
	struct address_range evaluator[MOST_EVALUATOR_PARTS];
	struct address_range untouched_data; /* objects there may not be in the page tables */
};

void python_interpreter__init(struct python_interpreter *interpreter, const struct elf_file *file,
			      const struct elf_exports *exports);

bool python_interpreter__evaluates_at(const struct python_interpreter *interpreter,
				      uint64_t address);
