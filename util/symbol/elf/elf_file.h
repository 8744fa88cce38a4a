/*
 * An open ELF file, or an image of one in memory. Sections are read on demand and never mapped, so
 * a file that shrinks gives errors rather than signals. Nothing in it is trusted.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/base/vector.h"
#include "util/data/build_id.h"

#include <gelf.h>

struct elf_segment {
	uint64_t offset, address, file_size, memory_size;
	bool executable, writable;
};

DEFINE_VECTOR(elf_segment_vector, struct elf_segment);

struct elf_file {
	Elf *elf;
	int fd; /* -1 for an image */
	char *image; /* NULL for a file */
	uint64_t size;
	char *path;
	GElf_Ehdr header;
	struct build_id build_id;
	struct elf_segment_vector segments; /* the loadable ones */
	struct elf_segment dynamic, eh_frame_header; /* or zero */
};

/* Never blocks, whatever the path names. */
MUST_CHECK struct error *elf_file__open(const char *path, struct elf_file **file);
/* Both take over their first argument, also when they fail. 'path' only names the file. */
MUST_CHECK struct error *elf_file__from_fd(int fd, const char *path, struct elf_file **file);
MUST_CHECK struct error *elf_file__from_image(char *image, size_t size, const char *path,
					      struct elf_file **file);
/* Both take over a descriptor, which may be -1, and give NULL if it is not such a file. */
struct elf_file *elf_file__if_valid(int fd, const char *path);
struct elf_file *elf_file__with_build_id(int fd, const char *path, const struct build_id *id);
void elf_file__delete(struct elf_file *file);
DEFINE_OWNED(elf_file)

/* The first section of that name that has bytes in the file, or NULL. 'header' may be NULL. */
Elf_Scn *elf_file__section(const struct elf_file *file, const char *name, GElf_Shdr *header);
/*
 * The bytes of a section, valid while the file is open; empty if it is missing, damaged or
 * compressed, as only debug sections are: see debug_section.h. 'address' may be NULL.
 */
struct cursor elf_file__section_bytes(const struct elf_file *file, const char *name,
				      uint64_t *address);
/* Reads at a file offset, and returns how many bytes there were. Safe from any thread. */
size_t elf_file__read(const struct elf_file *file, uint64_t offset, void *buffer, size_t size);

/* Between file offsets and the addresses that symbols, CFI and DWARF use. False if not loaded. */
bool elf_file__address_of(const struct elf_file *file, uint64_t offset, uint64_t *address);
bool elf_file__offset_of(const struct elf_file *file, uint64_t address, uint64_t *offset);

/* Both take the bytes that are loaded at an address. The copy is followed by a NUL, or is NULL. */
bool elf_file__read_at(const struct elf_file *file, uint64_t address, void *buffer, size_t size);
void *elf_file__copy(const struct elf_file *file, uint64_t address, uint64_t size);
/* The same up to the end of its segment, valid while the file is open. */
struct cursor elf_file__rest_of_segment(const struct elf_file *file, uint64_t address);

/* What the dynamic segment of a 64-bit file has for a DT_ tag, or 0. */
uint64_t elf_file__dynamic_value(const struct elf_file *file, int64_t tag);

static inline bool elf_file__has_sections(const struct elf_file *file)
{
	return elf_nextscn(file->elf, NULL);
}
