/* Finds the separate debug file of a binary, where distributions and objcopy put it. */
#pragma once

#include "util/symbol/elf_file.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

struct debug_search {
	int root; /* the directory that paths start from, or OWN_ROOT */
	const char *prefix; /* put before every path */
	const char *path; /* of the binary; may be NULL */
	const struct build_id *id; /* of the binary; may be empty */
	const struct elf_file *binary; /* may be NULL */
};

/* Only a file with the binary's build-id, or else the checksum of its debug link; or NULL. */
struct elf_file *debug_search__run(const struct debug_search *search);

bool elf_file__has_dwarf(const struct elf_file *file);
/* Takes over a descriptor, which may be -1, and keeps it if the file has that build-id. */
struct elf_file *elf_file__with_build_id(int fd, const char *path, const struct build_id *id);
