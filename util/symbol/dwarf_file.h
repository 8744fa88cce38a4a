/*
 * A libdw handle on a file's DWARF. Given the file itself, libdw would read and inflate every debug
 * section, which takes longer than most reports do, and follow links to files that nobody checked.
 * So it is given an ELF image in memory with only the sections that lines and inlined calls need.
 */
#pragma once

#include "util/symbol/dso_files.h"

#include <elfutils/libdw.h>

struct section_source {
	uint64_t offset, stored_size;
	uint64_t size; /* 0 if the section is missing or damaged */
	uint32_t compression;
	uint64_t position; /* in the image, at the same place in a page as in the file */
};

struct dwarf_file {
	Dwarf *dwarf;
	Elf *elf;
	char *image;
	size_t image_size;
	const struct elf_file *file; /* NULL once the line tables have been read from it */
	struct section_source lines;
	struct dwarf_file *common; /* what dwz moved out, to be shared between binaries */
	char *missing_part; /* the path of a common or split file that could not be had */
};

/* NULL if the file has no DWARF that can be used. The file must outlive the handle. */
struct dwarf_file *dwarf_file__open(struct dso_table *dsos, const struct elf_file *file);
void dwarf_file__delete(struct dwarf_file *file);
DEFINE_OWNED(dwarf_file)

/* Call it before asking libdw for a line or a file name: inlined calls need neither. */
void dwarf_file__read_lines(struct dwarf_file *file);

/* The entry that holds a unit's functions: its own, or its split unit's. False if that is lost. */
bool dwarf_file__unit_contents(struct dwarf_file *file, Dwarf_Die *unit, Dwarf_Die *contents);

/* NULL if the entry has no such attribute, even through its origin or specification. */
const char *dwarf_die__text(Dwarf_Die *die, unsigned int attribute);
