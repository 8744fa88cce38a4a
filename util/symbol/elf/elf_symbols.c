#include "util/symbol/elf/elf_symbols.h"

#include "util/symbol/demangle.h"
#include "util/symbol/elf/elf_exports.h"

#include <lzma.h>

enum { MAX_DEBUGDATA_SIZE = 256 << 20, INFLATE_STEP = 256 << 10 };

enum section_role { SECTION_IGNORED, SECTION_LOADED, SECTION_WITH_LABELS };

static Elf_Scn *section_of_type(const struct elf_file *file, uint32_t type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return section;
	}
	return NULL;
}

bool elf_file__has_symtab(const struct elf_file *file)
{
	GElf_Shdr header;

	return section_of_type(file, SHT_SYMTAB, &header);
}

/* One enum section_role for every index that a symbol can hold; to be freed. */
static uint8_t *classify_sections(const struct elf_file *file)
{
	uint8_t *roles = xcalloc(UINT16_MAX + 1, 1);
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(file->elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(file->elf, section)) && elf_ndxscn(section) < SHN_LORESERVE;) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
		    (header.sh_flags & SHF_TLS))
			continue;

		const char *name = elf_strptr(file->elf, names, header.sh_name) ?: "";

		/* Only the text of a module lies at a known offset from where it is loaded. */
		if (file->header.e_type == ET_REL && strcmp(name, ".text") != 0)
			continue;
		roles[elf_ndxscn(section)] = strstr(name, "text") || strstr(name, "data")
						     ? SECTION_WITH_LABELS
						     : SECTION_LOADED;
	}
	return roles;
}

/* A NUL-terminated copy of a string table, straight from the file. */
static const char *copy_strings(struct symbol_table *table, const struct elf_file *file,
				size_t index, size_t *size)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(file->elf, index), &header) || header.sh_type != SHT_STRTAB ||
	    header.sh_size > file->size)
		return NULL;

	char *strings = arena__alloc(&table->strings, header.sh_size + 1);

	*size = header.sh_size;
	return elf_file__read(file, header.sh_offset, strings, *size) == *size ? strings : NULL;
}

static bool is_wanted(const GElf_Sym *symbol, enum section_role role)
{
	const int visibility = GELF_ST_VISIBILITY(symbol->st_other);

	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return role != SECTION_IGNORED;
	case STT_NOTYPE:
		return role == SECTION_WITH_LABELS && visibility != STV_HIDDEN &&
		       visibility != STV_INTERNAL;
	default:
		return false;
	}
}

/* On Arm and RISC-V, "$x" and its like mark where code and data begin. */
static bool is_mapping_symbol(const struct elf_file *file, const char *name)
{
	const int machine = file->header.e_machine;

	return name[0] == '$' && name[1] && strchr("adtx", name[1]) &&
	       (machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV);
}

static enum symbol_binding binding_of(const GElf_Sym *symbol)
{
	const int binding = GELF_ST_BIND(symbol->st_info);

	return binding == STB_GLOBAL ? SYMBOL_GLOBAL
	       : binding == STB_WEAK ? SYMBOL_WEAK
				     : SYMBOL_LOCAL;
}

struct cursor elf_symbols__add(struct symbol_table *table, const struct elf_file *file,
			       uint32_t type, const struct elf_file *layout)
{
	GElf_Shdr header;
	Elf_Scn *section = section_of_type(file, type, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	size_t strings_size = 0;
	const char *strings =
		data ? copy_strings(table, file, header.sh_link, &strings_size) : NULL;

	if (!strings)
		return cursor__over(NULL, 0);

	AUTO_FREE uint8_t *roles = classify_sections(file);
	const size_t count = data->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	GElf_Sym symbol;

	vector__reserve(&table->symbols, table->symbols.count + count);
	for (size_t i = 0; i < count && gelf_getsym(data, (int)i, &symbol); i++) {
		if (symbol.st_name >= strings_size || !is_wanted(&symbol, roles[symbol.st_shndx]))
			continue;

		const char *name = strings + symbol.st_name;
		uint64_t start = symbol.st_value;

		if (!name[0] || is_mapping_symbol(file, name))
			continue;
		if (file->header.e_machine == EM_ARM && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			start &= ~1ULL; /* the Thumb bit */
		if (!layout || elf_file__offset_of(layout, start, &start))
			symbol_table__add(table, start, symbol.st_size, name, binding_of(&symbol));
	}
	return cursor__over(strings, strings_size);
}

void elf_symbols__add_exports(struct symbol_table *table, const struct elf_file *file)
{
	CLEANUP(elf_exports__deinit) struct elf_exports exports;
	uint64_t start = 0;

	elf_exports__init(&exports, file);
	vector__for_each (symbol, &exports.symbols) {
		const char *name = elf_exports__name(&exports, symbol);

		if (*name && is_wanted(symbol, SECTION_LOADED) &&
		    elf_file__offset_of(file, symbol->st_value, &start))
			symbol_table__add(table, start, symbol->st_size,
					  arena__string(&table->strings, name,
							strnlen(name, MAX_MANGLED_LENGTH)),
					  binding_of(symbol));
	}
}

static bool inflate_xz(struct cursor packed, struct output *into)
{
	CLEANUP(lzma_end) lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_DEBUGDATA_SIZE, 0);

	stream.next_in = packed.at;
	stream.avail_in = cursor__left(&packed);
	while (status == LZMA_OK && into->length < MAX_DEBUGDATA_SIZE) {
		stream.next_out = (uint8_t *)output__reserve(into, INFLATE_STEP);
		stream.avail_out = INFLATE_STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		into->length += INFLATE_STEP - stream.avail_out;
	}
	return status == LZMA_STREAM_END;
}

struct elf_file *elf_file__open_debugdata(const struct elf_file *file)
{
	const struct cursor packed = elf_file__section_bytes(file, ".gnu_debugdata", NULL);
	SCRATCH(image);
	struct elf_file *inner = NULL;

	if (cursor__left(&packed) && inflate_xz(packed, &image))
		error__delete(
			elf_file__from_image(STEAL(image.data), image.length, file->path, &inner));
	return inner;
}
