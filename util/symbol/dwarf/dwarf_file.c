#include "util/symbol/dwarf/dwarf_file.h"

#include "util/symbol/dwarf/dwarf_package.h"

#include <dwarf.h>
#include <sys/mman.h>

static const char *const section_names[DWARF_IMAGE_SECTIONS] = {
	".debug_aranges", ".debug_line",     ".debug_line_str", ".debug_info", ".debug_abbrev",
	".debug_ranges",  ".debug_rnglists", ".debug_str",	".debug_addr", ".debug_str_offsets",
};

enum { UNIT_LIST_SECTION, SECTION_COUNT = DWARF_IMAGE_SECTIONS };

void dwarf_image_header__init(struct dwarf_image_header *header, const struct elf_file *file)
{
	memset(header, 0, sizeof(*header));
	header->file = (Elf64_Ehdr){
		.e_type = ET_DYN,
		.e_machine = file->header.e_machine,
		.e_version = EV_CURRENT,
		.e_shoff = offsetof(struct dwarf_image_header, none),
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = SECTION_COUNT + 2,
		.e_shstrndx = 1,
	};
	memcpy(header->file.e_ident, file->header.e_ident, EI_NIDENT);
	header->file.e_ident[EI_CLASS] = ELFCLASS64;
	header->name_table = (Elf64_Shdr){ .sh_type = SHT_STRTAB,
					   .sh_offset = offsetof(struct dwarf_image_header, names),
					   .sh_size = sizeof(header->names) };
}

void dwarf_image_header__add(struct dwarf_image_header *header, size_t index, const char *name,
			     uint64_t position, uint64_t size)
{
	snprintf(header->names[index + 1], sizeof(header->names[0]), "%s", name);
	header->sections[index] = (Elf64_Shdr){ .sh_name = (index + 1) * sizeof(header->names[0]),
						.sh_type = SHT_PROGBITS,
						.sh_offset = position,
						.sh_size = size };
}

/* A page of zeroes follows every section, so a damaged string in one ends inside the image. */
static bool build_image(struct dwarf_file *opened, const struct elf_file *file)
{
	const size_t page = getpagesize();
	struct debug_section sections[SECTION_COUNT];
	uint64_t positions[SECTION_COUNT];
	size_t size = roundup(sizeof(struct dwarf_image_header), page);

	for (size_t i = 0; i < SECTION_COUNT; i++) {
		sections[i] = debug_section__locate(file, section_names[i]);
		positions[i] = size + debug_section__lead(&sections[i]);
		size = roundup(positions[i] + sections[i].size, page) + page;
	}

	void *image = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (image == MAP_FAILED)
		return false;
	opened->image = image;
	opened->image_size = size;
	dwarf_image_header__init(image, file);
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		if (sections[i].size &&
		    debug_section__load(&sections[i], opened->image + positions[i]))
			dwarf_image_header__add(image, i, section_names[i], positions[i],
						sections[i].size);
	}
	/* In the other byte order no set is understood, and all units count as unlisted. */
	opened->unit_list = cursor__over(opened->image + positions[UNIT_LIST_SECTION],
					 sections[UNIT_LIST_SECTION].size);
	return true;
}

struct dwarf_file *dwarf_file__open(const struct elf_file *file)
{
	OWNED(dwarf_file) opened = xcalloc(1, sizeof(*opened));

	/* A kernel module's DWARF means nothing until it is relocated. */
	if (file->header.e_type == ET_REL && elf_file__section(file, ".rela.debug_info", NULL))
		return NULL;
	if (!build_image(opened, file))
		return NULL;
	opened->build_id = file->build_id;
	opened->elf = elf_memory(opened->image, opened->image_size);
	opened->dwarf = dwarf_begin_elf(opened->elf, DWARF_C_READ, NULL);
	return opened->dwarf ? STEAL(opened) : NULL;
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
	dwarf_package__delete(file->package);
	free(file->missing_part);
	free(file);
}

const char *dwarf_die__text(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}
