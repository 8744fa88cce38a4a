/*
 * A libdw handle on a file's DWARF. Given the file itself, libdw would read and inflate every debug
 * section, which takes longer than most reports do, and follow links to files that nobody checked.
 * So it is given an ELF image in memory with only the sections that lines and inlined calls need.
 */
#pragma once

#include "util/symbol/elf/debug_section.h"

#include <elfutils/libdw.h>

struct dwarf_file {
	Dwarf *dwarf;
	Elf *elf;
	char *image;
	size_t image_size;
	struct build_id build_id;
	struct cursor unit_list; /* .debug_aranges */
	/* See dwarf_parts.h. */
	struct dwarf_file *common;
	struct dwarf_package *package;
	char *missing_part; /* the path of a common or split file that could not be had */
};

enum { DWARF_IMAGE_SECTIONS = 10 };

/* The start of such an image. */
struct dwarf_image_header {
	Elf64_Ehdr file;
	Elf64_Shdr none, name_table, sections[DWARF_IMAGE_SECTIONS];
	char names[DWARF_IMAGE_SECTIONS + 1][24];
};

void dwarf_image_header__init(struct dwarf_image_header *header, const struct elf_file *file);
void dwarf_image_header__add(struct dwarf_image_header *header, size_t index, const char *name,
			     uint64_t position, uint64_t size);

/* NULL if the file has no DWARF that can be used. */
struct dwarf_file *dwarf_file__open(const struct elf_file *file);
void dwarf_file__delete(struct dwarf_file *file);
DEFINE_OWNED(dwarf_file)

/* NULL if the entry has no such attribute, even through its origin or specification. */
const char *dwarf_die__text(Dwarf_Die *die, unsigned int attribute);
