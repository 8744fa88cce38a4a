#include "util/runtime/runtime_file.h"

#include "util/symbol/dso_files.h"

static enum runtime_kind kind_of(const struct elf_exports *exports)
{
	if (elf_exports__find(exports, PYTHON_EVALUATOR) &&
	    elf_exports__find(exports, PYTHON_RUNTIME))
		return RUNTIME_PYTHON;
	if (elf_exports__find(exports, HOTSPOT_STRUCTS))
		return RUNTIME_HOTSPOT;
	return elf_exports__find(exports, "node_module_register") ? RUNTIME_NODE : RUNTIME_NONE;
}

struct runtime_file *runtime_file__recognise(const struct elf_file *file)
{
	CLEANUP(elf_exports__deinit) struct elf_exports exports;
	size_t count = 0;

	elf_exports__init(&exports, file);

	struct runtime_file runtime = { kind_of(&exports) };

	if (runtime.kind == RUNTIME_PYTHON)
		python_interpreter__init(&runtime.python, file, &exports);
	else if (runtime.kind == RUNTIME_HOTSPOT)
		hotspot_exports__init(&runtime.hotspot, file, &exports);
	else
		return NULL;
	vector__for_each (segment, &file->segments) {
		if (segment->executable && count < MOST_CODE_SEGMENTS)
			runtime.code[count++] = *segment;
	}
	return xmemdup(&runtime, sizeof(runtime));
}

bool runtime_file__bias(const struct runtime_file *file, const struct mmap_record *mmap,
			uint64_t *bias)
{
	const uint64_t middle = mmap->file_offset + mmap->length / 2;

	for (const struct elf_segment *code = file->code; code < file->code + MOST_CODE_SEGMENTS;
	     code++) {
		*bias = mmap->start - mmap->file_offset - (code->address - code->offset);
		if (middle - code->offset < code->file_size)
			return true;
	}
	return false;
}

enum runtime_kind dso_table__runtime(struct dso_table *table, struct dso *dso)
{
	LOCKED(dso_table__lock(table));
	const struct elf_file *file = dso->kind == DSO_FILE ? dso_table__binary(table, dso) : NULL;
	CLEANUP(elf_exports__deinit) struct elf_exports exports = {};

	if (file)
		elf_exports__init(&exports, file);
	return kind_of(&exports);
}
