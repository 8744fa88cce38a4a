/* Tells a runtime by what its file exports, and notes what reading its processes will need. */
#pragma once

#include "util/runtime/hotspot/layout.h"
#include "util/runtime/python/interpreter.h"
#include "util/symbol/dso.h"

enum runtime_kind { RUNTIME_NONE, RUNTIME_PYTHON, RUNTIME_HOTSPOT, RUNTIME_NODE };

enum { MOST_CODE_SEGMENTS = 4 };

/* It holds no pointer, and may be copied. Addresses are the file's. */
struct runtime_file {
	enum runtime_kind kind;
	struct elf_segment code[MOST_CODE_SEGMENTS];
	union {
		struct python_interpreter python;
		struct hotspot_exports hotspot;
	};
};

/* To be freed. NULL unless it is a runtime whose processes we read. */
struct runtime_file *runtime_file__recognise(const struct elf_file *file);
/* What a process adds to the file's addresses, if it has mapped code so. */
bool runtime_file__bias(const struct runtime_file *file, const struct mmap_record *mmap,
			uint64_t *bias);

/* This opens the dso's binary. */
enum runtime_kind dso_table__runtime(struct dso_table *table, struct dso *dso);
