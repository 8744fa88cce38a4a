/* Finds the separate debug file of a binary, where distributions and objcopy put it. */
#pragma once

#include "util/symbol/elf/elf_file.h"

struct debug_search {
	int root; /* the directory that paths start from, or OWN_ROOT */
	const char *prefix; /* put before every path */
	const char *path; /* of the binary; may be NULL */
	const struct build_id *id; /* of the binary; may be empty */
	const struct elf_file *binary; /* may be NULL */
};

/* Only a file with the binary's build-id, or else the checksum of its debug link; or NULL. */
struct elf_file *debug_search__run(const struct debug_search *search);
/* For a file such as dwz's: where its build-id leads, or else at 'path', which may be NULL. */
struct elf_file *debug_search__by_build_id(int root, const char *prefix, const struct build_id *id,
					   const char *path);

bool elf_file__has_dwarf(const struct elf_file *file);
/* What a package installed stays as long as its binary does, and may be huge: it is not cached. */
bool elf_file__is_installed_debug_file(const struct elf_file *file);
