/*
 * Names for the stubs of the procedure linkage table, such as "memcpy@plt". Linkers lay stubs out
 * differently, so each is decoded: it jumps through a slot of the GOT, which a relocation names.
 */
#pragma once

#include "util/symbol/elf/elf_file.h"
#include "util/symbol/symbol_table.h"

/*
 * Fills 'stubs'. 'functions' is the file's sealed table, which names the targets of ifuncs, and
 * 'dynamic_names' is what elf_symbols__add() gave for its dynamic symbols.
 */
void plt__add_stubs(struct symbol_table *stubs, const struct elf_file *file,
		    struct symbol_table *functions, struct cursor dynamic_names);
