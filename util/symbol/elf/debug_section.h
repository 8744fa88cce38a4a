/*
 * Brings one section of debug information into memory, at the least cost: a large one is mapped,
 * and one that takes long to inflate is kept in the build-id cache for the next reader.
 */
#pragma once

#include "util/symbol/elf/elf_file.h"

struct debug_section {
	const struct elf_file *file;
	const char *name;
	uint64_t offset, stored_size;
	uint64_t size; /* once inflated; 0 if the section is missing or damaged */
	uint32_t compression;
};

/* Both arguments must outlive the result. */
struct debug_section debug_section__locate(const struct elf_file *file, const char *name);

/* All its bytes, to be freed; or NULL. */
char *debug_section__read(const struct debug_section *section);

/* How far into a page the section must start. */
size_t debug_section__lead(const struct debug_section *section);
/* 'into' lies in a private, anonymous mapping, in pages that hold nothing else. */
bool debug_section__load(const struct debug_section *section, char *into);
