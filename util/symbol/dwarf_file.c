#include "util/symbol/dwarf_file.h"

#include <dwarf.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zstd.h>

static const char *const section_names[] = {
	".debug_line",	 ".debug_line_str", ".debug_info", ".debug_abbrev", ".debug_aranges",
	".debug_ranges", ".debug_rnglists", ".debug_str",  ".debug_addr",   ".debug_str_offsets",
};

enum {
	LINE_SECTION = 0,
	SECTION_COUNT = ARRAY_SIZE(section_names),
	COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
	MAX_COMPRESSION_RATIO = 100,
	MAPPED_SECTION_SIZE = 32 * 1024 * 1024, /* from here on, only what is used is read */
};

struct image_header {
	Elf64_Ehdr file;
	Elf64_Shdr none, name_table, sections[SECTION_COUNT];
	char names[SECTION_COUNT + 1][24];
};

static struct section_source locate_section(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf64_Chdr chdr;
	uint64_t end;

	if (!elf_file__section(file, name, &header) ||
	    __builtin_add_overflow(header.sh_offset, header.sh_size, &end) || end > file->size)
		return (struct section_source){ 0 };
	if (!(header.sh_flags & SHF_COMPRESSED))
		return (struct section_source){ header.sh_offset, header.sh_size, header.sh_size };
	if (file->header.e_ident[EI_CLASS] != ELFCLASS64 || header.sh_size < sizeof(chdr) ||
	    elf_file__read(file, header.sh_offset, &chdr, sizeof(chdr)) != sizeof(chdr) ||
	    !chdr.ch_type || chdr.ch_size / MAX_COMPRESSION_RATIO > file->size)
		return (struct section_source){ 0 };
	return (struct section_source){ header.sh_offset + sizeof(chdr),
					header.sh_size - sizeof(chdr), chdr.ch_size, chdr.ch_type };
}

static bool inflate_section(const struct section_source *source, const void *stored, char *into)
{
	if (source->compression == COMPRESSION_ZSTD)
		return ZSTD_decompress(into, source->size, stored, source->stored_size) ==
		       source->size;

	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();

	if (!inflater)
		out_of_memory();

	const enum libdeflate_result result = libdeflate_zlib_decompress(
		inflater, stored, source->stored_size, into, source->size, NULL);

	libdeflate_free_decompressor(inflater);
	return result == LIBDEFLATE_SUCCESS;
}

static bool load_section(const struct elf_file *file, const struct section_source *source,
			 char *into)
{
	const size_t lead = source->offset % getpagesize();

	if (source->compression) {
		AUTO_FREE char *stored = xmalloc(source->stored_size + 1);

		return elf_file__read(file, source->offset, stored, source->stored_size) ==
			       source->stored_size &&
		       inflate_section(source, stored, into);
	}
	if (source->size < MAPPED_SECTION_SIZE || file->image)
		return elf_file__read(file, source->offset, into, source->size) == source->size;
	return mmap(into - lead, lead + source->size, PROT_READ, MAP_PRIVATE | MAP_FIXED, file->fd,
		    (off_t)(source->offset - lead)) != MAP_FAILED;
}

static void describe_image(struct image_header *header, const struct elf_file *file)
{
	header->file = (Elf64_Ehdr){
		.e_type = ET_DYN,
		.e_machine = file->header.e_machine,
		.e_version = EV_CURRENT,
		.e_shoff = offsetof(struct image_header, none),
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = SECTION_COUNT + 2,
		.e_shstrndx = 1,
	};
	memcpy(header->file.e_ident, file->header.e_ident, EI_NIDENT);
	header->file.e_ident[EI_CLASS] = ELFCLASS64;
	header->name_table = (Elf64_Shdr){ .sh_type = SHT_STRTAB,
					   .sh_offset = offsetof(struct image_header, names),
					   .sh_size = sizeof(header->names) };
}

static void describe_section(struct image_header *header, size_t index,
			     const struct section_source *source)
{
	snprintf(header->names[index + 1], sizeof(header->names[0]), "%s", section_names[index]);
	header->sections[index] = (Elf64_Shdr){ .sh_name = (index + 1) * sizeof(header->names[0]),
						.sh_type = SHT_PROGBITS,
						.sh_offset = source->position,
						.sh_size = source->size };
}

/* Zeroes follow every section, so a damaged string in one ends inside the image. */
static bool build_image(struct dwarf_file *opened, const struct elf_file *file)
{
	const size_t page = getpagesize();
	struct section_source sources[SECTION_COUNT];
	size_t size = roundup(sizeof(struct image_header), page);

	for (size_t i = 0; i < SECTION_COUNT; i++) {
		sources[i] = locate_section(file, section_names[i]);
		sources[i].position = size + sources[i].offset % page;
		size = roundup(sources[i].position + sources[i].size, page) + page;
	}

	void *image = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (image == MAP_FAILED)
		return false;
	opened->image = image;
	opened->image_size = size;
	describe_image(image, file);
	opened->file = file;
	opened->lines = sources[LINE_SECTION];
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		if (sources[i].size &&
		    (i == LINE_SECTION ||
		     load_section(file, &sources[i], opened->image + sources[i].position)))
			describe_section(image, i, &sources[i]);
	}
	return true;
}

static struct dwarf_file *open_alone(const struct elf_file *file)
{
	OWNED(dwarf_file) opened = xcalloc(1, sizeof(*opened));

	/* A kernel module's DWARF means nothing until it is relocated. */
	if (file->header.e_type == ET_REL && elf_file__section(file, ".rela.debug_info", NULL))
		return NULL;
	if (!build_image(opened, file))
		return NULL;
	opened->elf = elf_memory(opened->image, opened->image_size);
	opened->dwarf = dwarf_begin_elf(opened->elf, DWARF_C_READ, NULL);
	return opened->dwarf ? STEAL(opened) : NULL;
}

/* If this fails, libdw finds zeroes or nonsense, and gives no lines. */
void dwarf_file__read_lines(struct dwarf_file *file)
{
	if (file->file && file->lines.size)
		load_section(file->file, &file->lines, file->image + file->lines.position);
	file->file = NULL;
}

/* The link is a path, which may be relative to the file that holds it, and then a build-id. */
static void attach_common_file(struct dwarf_file *opened, struct dso_table *dsos,
			       const struct elf_file *file)
{
	struct cursor link = elf_file__section_bytes(file, ".gnu_debugaltlink", NULL);
	const char *name = cursor__string(&link);
	struct build_id id = { .size = MIN(cursor__left(&link), BUILD_ID_MAX_SIZE) };

	if (link.overrun)
		return;
	memcpy(id.bytes, link.at, id.size);

	const char *slash = *name == '/' ? NULL : strrchr(file->path, '/');
	AUTO_FREE char *path =
		xasprintf("%.*s%s", slash ? (int)(slash + 1 - file->path) : 0, file->path, name);
	OWNED(elf_file) common = dso_table__open_by_build_id(dsos, &id, path);

	opened->common = common ? open_alone(common) : NULL;
	if (!opened->common) {
		opened->missing_part = STEAL(path);
		return;
	}
	dwarf_file__read_lines(opened->common);
	dwarf_setalt(opened->dwarf, opened->common->dwarf);
}

struct dwarf_file *dwarf_file__open(struct dso_table *dsos, const struct elf_file *file)
{
	struct dwarf_file *opened = open_alone(file);

	if (opened)
		attach_common_file(opened, dsos, file);
	return opened;
}

void dwarf_file__delete(struct dwarf_file *file)
{
	if (!file)
		return;
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	if (file->image)
		munmap(file->image, file->image_size);
	dwarf_file__delete(file->common);
	free(file->missing_part);
	free(file);
}

const char *dwarf_die__text(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

/* The only place where libdw looks for it, since an image lies in no directory. */
static char *split_unit_path(Dwarf_Die *unit)
{
	Dwarf_Attribute found;
	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &found));
	const char *name = dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &found));

	name = name ?: dwarf_formstring(dwarf_attr(unit, DW_AT_GNU_dwo_name, &found)) ?: "";
	return *name == '/' || !directory ? xstrdup(name) : xasprintf("%s/%s", directory, name);
}

bool dwarf_file__unit_contents(struct dwarf_file *file, Dwarf_Die *unit, Dwarf_Die *contents)
{
	struct stat status;
	uint8_t type;

	*contents = *unit;
	if (dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0)
		return false;
	if (type != DW_UT_skeleton)
		return true;

	/* libdw checks the unit's id, but would wait for ever on a FIFO. */
	AUTO_FREE char *path = split_unit_path(unit);

	if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	    dwarf_cu_info(unit->cu, NULL, NULL, NULL, contents, NULL, NULL, NULL) == 0 &&
	    contents->addr)
		return true;
	if (!file->missing_part)
		file->missing_part = STEAL(path);
	return false;
}
