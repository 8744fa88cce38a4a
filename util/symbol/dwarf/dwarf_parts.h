/*
 * The parts of a file's DWARF that lie in other files: the common file, into which dwz moves what
 * binaries share, and the .dwo file of each split unit, or their package. A part is taken only if
 * it has the id that the file asks for. The first that is missing is noted in the dwarf_file.
 */
#pragma once

#include "util/symbol/cache.h"
#include "util/symbol/dso_files.h"
#include "util/symbol/dwarf/dwarf_file.h"

/* 'dwarf' was opened from 'file'. */
void dwarf_parts__attach_common(struct dwarf_file *dwarf, const struct elf_file *file,
				struct dso_table *dsos);
/* Looks for a .dwp file beside the binary and beside that file. */
void dwarf_parts__attach_package(struct dwarf_file *dwarf, const struct elf_file *file,
				 const char *binary_path);
/* The entry that holds a unit's functions: its own, or its split unit's. False if that is lost. */
bool dwarf_parts__unit_contents(struct dwarf_file *dwarf, Dwarf_Die *unit, Dwarf_Die *contents);

/* A quick look, which does not parse the DWARF. */
bool dwarf_parts__may_exist(const struct elf_file *file);
/*
 * Adds the parts of a file that is in the build-id cache, for as long as the allowance lasts. They
 * are looked for as from the file's original 'path' under 'root'. Safe from any thread.
 */
MUST_CHECK struct error *dwarf_parts__cache(const struct build_id *id, enum cache_item item,
					    int root, const char *path, uint64_t *allowance);
