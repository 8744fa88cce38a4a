#include "util/symbol/elf/file_symbols.h"

#include "util/symbol/elf/elf_symbols.h"
#include "util/symbol/elf/plt.h"

enum { LONGEST_GO_NAME = 2048 };

/*
 * A debug file keeps the addresses of the segments but not their offsets. Without the binary, the
 * mapping supplies the offset of the code, provided that it spans exactly that one segment.
 */
static bool restore_code_segment(const struct dso_entry *entry, struct elf_file *layout)
{
	const uint64_t page = sysconf(_SC_PAGESIZE);

	vector__for_each (segment, &entry->debug->segments) {
		const uint64_t lead = segment->address % page;

		if (segment->executable &&
		    roundup(lead + segment->memory_size, page) == entry->code_length)
			vector__push(&layout->segments,
				     (struct elf_segment){ .offset = entry->code_offset + lead,
							   .address = segment->address,
							   .memory_size = segment->memory_size });
	}
	return layout->segments.count == 1;
}

static void load_debug_alone(struct dso_entry *entry)
{
	struct elf_file layout = {};
	const bool is_module = entry->dso.kind == DSO_MODULE;

	if (is_module || restore_code_segment(entry, &layout))
		elf_symbols__add(&entry->symbols, entry->debug, SHT_SYMTAB,
				 is_module ? NULL : &layout);
	symbol_table__seal(&entry->symbols);
	vector__deinit(&layout.segments);
}

static void add_go_functions(struct dso_entry *entry)
{
	const struct go_table *go = dso_entry__go_table(entry);
	struct symbol_table *symbols = &entry->symbols;
	struct go_function function;
	uint64_t start = 0;

	for (uint32_t number = 0; go && number < go_table__count(go); number++) {
		if (go_table__function(go, number, &function) &&
		    elf_file__offset_of(entry->binary, function.start, &start))
			symbol_table__add(symbols, start, function.end - function.start,
					  arena__string(&symbols->strings, function.name,
							strnlen(function.name, LONGEST_GO_NAME)),
					  SYMBOL_GLOBAL);
	}
}

/* Returns the names of the dynamic symbols. */
static struct cursor load_binary(struct dso_entry *entry)
{
	const struct elf_file *binary = entry->binary;
	const struct elf_file *layout = entry->dso.kind == DSO_MODULE ? NULL : binary;
	const struct elf_file *full =
		entry->debug && elf_file__has_symtab(entry->debug) ? entry->debug : binary;
	OWNED(elf_file) packed =
		elf_file__has_symtab(full) ? NULL : elf_file__open_debugdata(binary);

	elf_symbols__add(&entry->symbols, packed ?: full, SHT_SYMTAB, layout);
	if (!entry->symbols.symbols.count) {
		dso_entry__explain(entry, entry->dso.kind == DSO_VDSO
						  ? "the vdso names only its entry points"
						  : "it is stripped: install its debug symbols");
		add_go_functions(entry);
	}
	if (!elf_file__has_sections(binary))
		elf_symbols__add_exports(&entry->symbols, binary);

	const struct cursor names = elf_symbols__add(&entry->symbols, binary, SHT_DYNSYM, layout);

	symbol_table__seal(&entry->symbols);
	return names;
}

void dso_entry__read_symbols(struct dso_entry *entry)
{
	if (entry->binary) {
		const struct cursor dynamic_names = load_binary(entry);

		plt__add_stubs(&entry->stubs, entry->binary, &entry->symbols, dynamic_names);
	} else if (entry->debug) {
		load_debug_alone(entry);
	}
}
