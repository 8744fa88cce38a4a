/* The symbols that a 64-bit file exports, found as the loader finds them: without sections. */
#pragma once

#include "util/symbol/elf/elf_file.h"

struct elf_exports {
	VECTOR(Elf64_Sym) symbols; /* the defined ones, whose names are known to be sound */
	char *names;
};

/* It is empty for a file that has none, or is damaged. */
void elf_exports__init(struct elf_exports *exports, const struct elf_file *file);
void elf_exports__deinit(struct elf_exports *exports);

static inline const char *elf_exports__name(const struct elf_exports *exports,
					    const Elf64_Sym *symbol)
{
	return exports->names + symbol->st_name;
}

/* By linear search. NULL if there is none. */
const Elf64_Sym *elf_exports__find(const struct elf_exports *exports, const char *name);
/* 0 if there is none. */
uint64_t elf_exports__address(const struct elf_exports *exports, const char *name);
