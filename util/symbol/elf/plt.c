#include "util/symbol/elf/plt.h"

#include "util/symbol/demangle.h"

#include <inttypes.h>

enum { USUAL_STUB_SIZE = 16, MAX_STUB_SIZE = 64 };

struct slot_target {
	const char *name; /* NULL for an ifunc, which has only its resolver */
	uint64_t resolver;
};

struct stub_reader {
	const struct elf_file *file;
	struct symbol_table *stubs, *functions;
	struct cursor dynamic_names;
	struct id_map target_by_slot;
	VECTOR(struct slot_target) targets;
	uint64_t got; /* what %ebx holds in 32-bit x86 code */
};

static bool read_relocation(Elf_Data *data, const GElf_Shdr *header, int index, GElf_Rela *result)
{
	GElf_Rel plain;

	if (header->sh_type == SHT_RELA)
		return gelf_getrela(data, index, result);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*result = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static bool is_ifunc_relocation(int machine, uint64_t type)
{
	return (machine == EM_X86_64 && type == R_X86_64_IRELATIVE) ||
	       (machine == EM_AARCH64 && type == R_AARCH64_IRELATIVE);
}

/* Gives a target to those of the wanted slots that a section of relocations fills. */
static void read_targets(struct stub_reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf *elf = reader->file->elf;
	Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *symbol_data = elf_getdata(symbols, NULL);
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; read_relocation(data, header, i, &relocation); i++) {
		const uint32_t index = id_map__get(&reader->target_by_slot, relocation.r_offset);

		if (index == ID_NONE)
			continue;

		struct slot_target *target = &reader->targets.items[index];

		if (is_ifunc_relocation(reader->file->header.e_machine,
					GELF_R_TYPE(relocation.r_info)))
			target->resolver = relocation.r_addend;
		else if (gelf_getsym(symbol_data, GELF_R_SYM(relocation.r_info), &symbol) &&
			 symbol.st_name < cursor__left(&reader->dynamic_names))
			target->name = (const char *)reader->dynamic_names.at + symbol.st_name;
	}
}

/* "jmp *slot", after an optional endbr, "mov $index, %r11d" and bnd prefix. */
static uint64_t x86_slot(const struct stub_reader *reader, struct cursor code, uint64_t address)
{
	const uint8_t *start = code.at;

	if (cursor__left(&code) >= 4 && memcmp(code.at, "\xf3\x0f\x1e", 3) == 0)
		code.at += 4;
	if (cursor__left(&code) >= 6 && memcmp(code.at, "\x41\xbb", 2) == 0)
		code.at += 6;
	if (cursor__left(&code) && *code.at == 0xf2)
		code.at++;

	const uint16_t opcode = cursor__u16(&code);
	const int32_t distance = (int32_t)cursor__u32(&code);

	if (code.overrun)
		return 0;
	if (reader->file->header.e_machine == EM_X86_64)
		return opcode == 0x25ff ? address + (code.at - start) + distance : 0;
	return opcode == 0x25ff	  ? (uint32_t)distance
	       : opcode == 0xa3ff ? reader->got + distance
				  : 0;
}

/* "adrp x16, page; ldr x17, [x16, offset]", after an optional bti. */
static uint64_t arm64_slot(struct cursor code, uint64_t address)
{
	uint32_t adrp = cursor__u32(&code);

	if (adrp == 0xd503245f) {
		adrp = cursor__u32(&code);
		address += 4;
	}

	const uint32_t ldr = cursor__u32(&code);
	const uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);

	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	return (address & ~0xfffULL) + ((int64_t)(pages << 43) >> 31) + (ldr >> 10 & 0xfff) * 8;
}

static uint64_t decode_slot(const struct stub_reader *reader, struct cursor code, uint64_t address)
{
	const int machine = reader->file->header.e_machine;

	if (machine == EM_X86_64 || machine == EM_386)
		return x86_slot(reader, code, address);
	return machine == EM_AARCH64 ? arm64_slot(code, address) : 0;
}

/* Adds nameless stubs, each with the index of its target in 'enclosing' for now. */
static void find_stubs(struct stub_reader *reader, const char *section_name)
{
	GElf_Shdr header;

	if (!elf_file__section(reader->file, section_name, &header))
		return;

	struct cursor code = elf_file__section_bytes(reader->file, section_name, NULL);
	const bool sized = header.sh_entsize >= 8 && header.sh_entsize <= MAX_STUB_SIZE;
	const size_t size = sized		       ? header.sh_entsize
			    : header.sh_addralign == 8 ? 8
						       : USUAL_STUB_SIZE;

	for (size_t at = 0; cursor__left(&code) >= size; at += size) {
		const uint64_t slot =
			decode_slot(reader, cursor__slice(&code, size), header.sh_addr + at);

		if (!slot)
			continue;
		if (id_map__get(&reader->target_by_slot, slot) == ID_NONE) {
			id_map__set(&reader->target_by_slot, slot, reader->targets.count);
			vector__append(&reader->targets);
		}
		symbol_table__add(reader->stubs, header.sh_offset + at, size, NULL, SYMBOL_GLOBAL);
		vector__last(&reader->stubs->symbols)->enclosing =
			id_map__get(&reader->target_by_slot, slot);
	}
}

static const struct symbol *function_at(const struct stub_reader *reader, uint64_t offset)
{
	const struct symbol *function = symbol_table__find(reader->functions, offset);

	return function && function->start == offset ? function : NULL;
}

static const char *target_name(const struct stub_reader *reader, const struct slot_target *target)
{
	uint64_t offset;

	if (!target->resolver || !elf_file__offset_of(reader->file, target->resolver, &offset))
		return target->name;

	const struct symbol *resolver = function_at(reader, offset);

	return resolver ? resolver->mangled : NULL;
}

static void name_stubs(struct stub_reader *reader)
{
	struct symbol_table *stubs = reader->stubs;
	size_t named = 0;

	vector__for_each (stub, &stubs->symbols) {
		const char *target = target_name(reader, &reader->targets.items[stub->enclosing]);

		/* mold has symbols of its own for stubs. */
		if (!target || !target[0] || function_at(reader, stub->start))
			continue;

		AUTO_FREE char *name = xasprintf("%.*s@plt", MAX_MANGLED_LENGTH, target);

		stub->mangled = arena__string(&stubs->strings, name, strlen(name));
		stubs->symbols.items[named++] = *stub;
	}
	stubs->symbols.count = named;
}

/* What comes before the first stub calls the dynamic linker. A sizeless _init must end there. */
static void name_header(struct stub_reader *reader, uint64_t first_stub)
{
	GElf_Shdr header;

	if (!elf_file__section(reader->file, ".plt", &header))
		return;

	struct symbol *before = symbol_table__find(reader->functions, header.sh_offset);
	const uint64_t size = MIN(header.sh_size, first_stub - header.sh_offset);

	if (before && before->start < header.sh_offset)
		before->end = header.sh_offset;
	if (size)
		symbol_table__add(reader->stubs, header.sh_offset, size, ".plt", SYMBOL_GLOBAL);
}

void plt__add_stubs(struct symbol_table *stubs, const struct elf_file *file,
		    struct symbol_table *functions, struct cursor dynamic_names)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct stub_reader reader = {
		.file = file, .stubs = stubs, .functions = functions, .dynamic_names = dynamic_names
	};
	GElf_Shdr header;

	if (elf_file__section(file, ".got.plt", &header) ||
	    elf_file__section(file, ".got", &header))
		reader.got = header.sh_addr;
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		find_stubs(&reader, sections[i]);

	const uint64_t first_stub =
		stubs->symbols.count ? stubs->symbols.items[0].start : UINT64_MAX;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
			read_targets(&reader, section, &header);
	}
	name_stubs(&reader);
	name_header(&reader, first_stub);
	symbol_table__seal(stubs);
	id_map__deinit(&reader.target_by_slot);
	vector__deinit(&reader.targets);
}
