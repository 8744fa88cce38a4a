/* Reads the symbol tables of ELF files. Names are copied, so a file may be closed afterwards. */
#pragma once

#include "util/symbol/elf/elf_file.h"
#include "util/symbol/symbol_table.h"

/* Whether the file has a full symbol table, as opposed to the dynamic one alone. */
bool elf_file__has_symtab(const struct elf_file *file);

/*
 * Adds the functions, objects and labels of the table of one type, SHT_SYMTAB or SHT_DYNSYM. The
 * segments of 'layout' turn addresses into offsets; with NULL, addresses are kept. Returns the
 * table's copy of all their names, which a NUL follows.
 */
struct cursor elf_symbols__add(struct symbol_table *table, const struct elf_file *file,
			       uint32_t type, const struct elf_file *layout);

/* For a file without sections: adds the functions that it exports. */
void elf_symbols__add_exports(struct symbol_table *table, const struct elf_file *file);

/* The image of the small symbol file in the .gnu_debugdata section, or NULL. */
struct elf_file *elf_file__open_debugdata(const struct elf_file *file);
