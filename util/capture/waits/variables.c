#include "util/capture/waits/variables.h"

#include "util/symbol/dso_files.h"
#include "util/symbol/elf/elf_symbols.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { LARGEST_LOCK = 64, MAPPINGS_AFTER_CODE = 8 };

void variables__deinit(struct variables *variables)
{
	for (size_t i = 0; i < VARIABLE_FILES; i++)
		symbol_table__deinit(&variables->files[i].symbols);
}

/* A file's data follows its code, and what starts out zeroed is mapped without the file's name. */
static const struct mapping *code_before(const struct address_space *space, uint64_t address)
{
	for (int step = 0; step < MAPPINGS_AFTER_CODE; step++) {
		const struct mapping *mapping = address_space__last_before(space, address);

		if (!mapping || (mapping->dso->kind == DSO_FILE && mapping->protection & PROT_EXEC))
			return mapping;
		address = mapping->start;
	}
	return NULL;
}

static bool is_writable(const struct elf_file *file, uint64_t address)
{
	vector__for_each (segment, &file->segments) {
		if (segment->writable && address - segment->address < segment->memory_size)
			return true;
	}
	return false;
}

static struct symbol_table *symbols_of(struct variables *variables, struct dso_table *dsos,
				       struct dso *dso, const struct elf_file *binary)
{
	const uint64_t key =
		(load_u64(binary->build_id.bytes) ^ binary->size << 24 ^ dso->path->id) |
		1ULL << 63;

	for (size_t i = 0; i < VARIABLE_FILES; i++) {
		if (variables->files[i].key == key)
			return &variables->files[i].symbols;
	}

	struct variable_file *file = &variables->files[variables->loads++ % VARIABLE_FILES];
	const struct elf_file *full =
		elf_file__has_symtab(binary) ? binary : dso_table__debug_file(dsos, dso);

	symbol_table__deinit(&file->symbols);
	*file = (struct variable_file){ key };
	elf_symbols__add(&file->symbols, full ?: binary, SHT_SYMTAB, NULL);
	elf_symbols__add(&file->symbols, binary, SHT_DYNSYM, NULL);
	symbol_table__seal(&file->symbols);
	return &file->symbols;
}

bool variables__name(struct variables *variables, struct dso_table *dsos,
		     const struct address_space *space, uint64_t address, struct output *out)
{
	const struct mapping *code = code_before(space, address);
	const struct elf_file *binary = code ? dso_table__binary(dsos, code->dso) : NULL;
	uint64_t in_file = 0;

	if (!binary)
		return false;
	vector__for_each (segment, &binary->segments) {
		if (segment->executable)
			in_file = address - code->bias - segment->offset + segment->address;
	}

	const struct symbol *symbol =
		is_writable(binary, in_file)
			? symbol_table__find(symbols_of(variables, dsos, code->dso, binary),
					     in_file)
			: NULL;

	if (!symbol)
		return false;
	output__text(out, dso_table__spell(dsos, symbol->mangled)->raw);
	if (in_file != symbol->start && symbol->end - symbol->start > LARGEST_LOCK)
		output__printf(out, "+0x%" PRIx64, in_file - symbol->start);
	return true;
}
