#include "util/symbol/go/go_module.h"

enum { WORD = sizeof(uint64_t) };

/* The words of moduledata in Go's package runtime. It starts with six slices of the table. */
enum {
	TABLE,
	NAMES,
	NAMES_LENGTH,
	NAMES_CAPACITY,
	FUNCTIONS = 13,
	FUNCTIONS_LENGTH,
	TEXT = 22,
	FUNCTION_DATA_IN_1_18 = 38,
	FUNCTION_DATA = 40,
	MODULE_WORDS,
};

enum { TABLE_HEADER_SIZE = 72, LONGEST_PADDING = 64 };

static struct go_table *try_module(const struct elf_file *file, const uint64_t *words)
{
	uint32_t magic = 0;

	if (words[NAMES] - words[TABLE] - TABLE_HEADER_SIZE > LONGEST_PADDING ||
	    words[NAMES_LENGTH] != words[NAMES_CAPACITY] ||
	    !elf_file__read_at(file, words[TABLE], &magic, sizeof(magic)))
		return NULL;
	return go_table__new(
		file,
		&(struct go_module){
			words[TABLE], words[FUNCTIONS] + words[FUNCTIONS_LENGTH] - words[TABLE],
			words[TEXT],
			words[magic == GO_1_18_MAGIC ? FUNCTION_DATA_IN_1_18 : FUNCTION_DATA] });
}

/* lld leaves the pointers of a position-independent file to its relocations. */
static void relocate(const struct elf_file *file, const struct elf_segment *segment,
		     uint64_t *words)
{
	const uint64_t size = elf_file__dynamic_value(file, DT_RELASZ);
	AUTO_FREE Elf64_Rela *all =
		elf_file__copy(file, elf_file__dynamic_value(file, DT_RELA), size);

	for (size_t i = 0; all && i < size / sizeof(*all); i++) {
		const uint64_t index = (all[i].r_offset - segment->address) / WORD;

		if (index < segment->file_size / WORD && !ELF64_R_SYM(all[i].r_info))
			words[index] = all[i].r_addend;
	}
}

static struct go_table *search(const struct elf_file *file, const uint64_t *words, size_t count)
{
	struct go_table *table = NULL;

	for (size_t i = 0; !table && i + MODULE_WORDS <= count; i++)
		table = try_module(file, words + i);
	return table;
}

static struct go_table *search_segment(const struct elf_file *file,
				       const struct elf_segment *segment)
{
	AUTO_FREE uint64_t *words = elf_file__copy(file, segment->address, segment->file_size);
	const size_t count = words ? segment->file_size / WORD : 0;
	struct go_table *table = search(file, words, count);

	if (table || !count)
		return table;
	relocate(file, segment, words);
	return search(file, words, count);
}

struct go_table *go_module__open_table(const struct elf_file *file)
{
	if (file->header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    (elf_file__has_sections(file) && !elf_file__section(file, ".go.buildinfo", NULL)))
		return NULL;
	for (size_t i = file->segments.count; i--;) {
		if (file->segments.items[i].writable)
			return search_segment(file, &file->segments.items[i]);
	}
	return NULL;
}
