#include "util/inject/code_file.h"

#include "util/data/write/encode.h"

#include <elf.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { TEXT_START = 0x100, CODE_ALIGNMENT = 16, TEXT_SECTION = 1 };

struct file_start {
	Elf64_Ehdr header;
	Elf64_Phdr segments[2];
	Elf64_Nhdr note;
	char owner[4];
	uint8_t build_id[BUILD_ID_MAX_SIZE];
};

void code_file__init(struct code_file *file)
{
	_Static_assert(sizeof(struct file_start) <= TEXT_START, "the headers precede the code");
	*file = (struct code_file){ OUTPUT_MEMORY, OUTPUT_MEMORY, OUTPUT_MEMORY };
	output__repeat(&file->image, 0, TEXT_START);
	output__repeat(&file->symbols, 0, sizeof(Elf64_Sym));
	output__char(&file->names, '\0');
}

void code_file__deinit(struct code_file *file)
{
	output__deinit(&file->image);
	output__deinit(&file->symbols);
	output__deinit(&file->names);
}

static uint64_t align(struct code_file *file, uint64_t alignment)
{
	output__repeat(&file->image, 0, (int64_t)(-file->image.length % alignment));
	return file->image.length;
}

static uint32_t add_name(struct code_file *file, const char *name)
{
	output__bytes(&file->names, name, strlen(name) + 1);
	return file->names.length - strlen(name) - 1;
}

uint64_t code_file__add_function(struct code_file *file, const char *name, uint64_t size)
{
	const Elf64_Sym symbol = {
		add_name(file, name), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0,
		TEXT_SECTION,	      align(file, CODE_ALIGNMENT),	   size
	};

	output__bytes(&file->symbols, &symbol, sizeof(symbol));
	output__repeat(&file->image, 0, (int64_t)size);
	return symbol.st_value;
}

/* The header's one entry leads past the table's common entry, to the function's own. */
void code_file__add_frames(struct code_file *file, struct cursor eh_frame)
{
	static const uint8_t version_and_encodings[] = { 1, 0x1b, 0x03, 0x3b };

	file->frames = align(file, sizeof(uint64_t));
	output__bytes(&file->image, eh_frame.at, cursor__left(&eh_frame));
	file->frames_header = align(file, sizeof(uint32_t));
	output__bytes(&file->image, version_and_encodings, sizeof(version_and_encodings));
	encode_u32(&file->image, file->frames - file->image.length);
	encode_u32(&file->image, 1);
	encode_u32(&file->image, TEXT_START - file->frames_header);
	encode_u32(&file->image,
		   file->frames + sizeof(uint32_t) + cursor__u32(&eh_frame) - file->frames_header);
}

static Elf64_Shdr loaded_section(struct code_file *file, const char *name, uint32_t type,
				 uint64_t start, uint64_t end)
{
	return (Elf64_Shdr){ add_name(file, name),
			     type,
			     SHF_ALLOC | (start == TEXT_START ? SHF_EXECINSTR : 0),
			     start,
			     start,
			     end - start,
			     .sh_addralign = sizeof(uint32_t) };
}

struct build_id code_file__finish(struct code_file *file, uint16_t machine)
{
	enum { SYMBOLS = 3, NAMES, WITHOUT_FRAMES };
	const uint64_t end = file->image.length, note = offsetof(struct file_start, note),
		       symbols = align(file, sizeof(uint64_t));
	const XXH128_hash_t hash = XXH3_128bits_withSeed(
		file->image.data, end, XXH3_64bits(file->names.data, file->names.length));
	struct build_id id = { .size = BUILD_ID_MAX_SIZE };
	Elf64_Shdr sections[] = {
		{},
		loaded_section(file, ".text", SHT_PROGBITS, TEXT_START, file->frames ?: end),
		loaded_section(file, ".note.gnu.build-id", SHT_NOTE, note,
			       offsetof(struct file_start, build_id) + BUILD_ID_MAX_SIZE),
		{ add_name(file, ".symtab"), SHT_SYMTAB, .sh_offset = symbols, file->symbols.length,
		  NAMES, 1, sizeof(uint64_t), sizeof(Elf64_Sym) },
		{ add_name(file, ".strtab"), SHT_STRTAB,
		  .sh_offset = symbols + file->symbols.length, .sh_addralign = 1 },
		loaded_section(file, ".eh_frame", SHT_PROGBITS, file->frames, file->frames_header),
		loaded_section(file, ".eh_frame_hdr", SHT_PROGBITS, file->frames_header, end),
	};
	const uint16_t count = file->frames ? ARRAY_SIZE(sections) : WITHOUT_FRAMES;
	const uint64_t table = file->frames_header;

	sections[NAMES].sh_size = file->names.length;
	output__bytes(&file->image, file->symbols.data, file->symbols.length);
	output__bytes(&file->image, file->names.data, file->names.length);

	struct file_start start = {
		{ { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		  ET_DYN,
		  machine,
		  EV_CURRENT,
		  0,
		  sizeof(Elf64_Ehdr),
		  align(file, sizeof(uint64_t)),
		  0,
		  sizeof(Elf64_Ehdr),
		  sizeof(Elf64_Phdr),
		  table ? 2 : 1,
		  sizeof(Elf64_Shdr),
		  count,
		  NAMES },
		{ { PT_LOAD, PF_R | PF_X, 0, 0, 0, end, end, CODE_ALIGNMENT },
		  { PT_GNU_EH_FRAME, PF_R, table, table, table, end - table, end - table,
		    sizeof(uint32_t) } },
		{ sizeof(start.owner), BUILD_ID_MAX_SIZE, NT_GNU_BUILD_ID },
		"GNU",
	};

	memcpy(id.bytes, &hash, sizeof(hash));
	memcpy(start.build_id, id.bytes, sizeof(start.build_id));
	memcpy(file->image.data, &start, sizeof(start));
	output__bytes(&file->image, sections, count * sizeof(*sections));
	return id;
}
