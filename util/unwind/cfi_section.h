/*
 * An .eh_frame or .debug_frame section of a 64-bit file: finds and decodes the entry that describes
 * an address. The bytes are untrusted, and stay the caller's. A zeroed section is empty.
 */
#pragma once

#include "util/symbol/elf/elf_file.h"

/* Far above any real function's, and a bound on the time that one lookup can take. */
enum { MAX_CFI_ENTRY_SIZE = 256 * 1024 };

struct cfi_section {
	struct cursor bytes;
	uint64_t address; /* of the first byte */
	bool is_debug_frame;

	/* The linker's search table if there is one, or else an index of our own. */
	const uint8_t *table;
	uint32_t table_count;
	uint64_t table_base;
	VECTOR(struct cfi_index_entry) index;
};

/* A frame description entry, with what it takes from its common information entry. */
struct cfi_entry {
	uint64_t start, size;
	uint64_t code_alignment, data_alignment;
	uint64_t return_register;
	uint8_t address_encoding;
	bool has_augmentation_data;
	bool signal_frame;
	struct cursor initial_instructions, instructions;
};

/* 'header' is .eh_frame_hdr, and may be empty. */
void cfi_section__init_eh_frame(struct cfi_section *section, struct cursor bytes, uint64_t address,
				struct cursor header, uint64_t header_address);
/* The .eh_frame of a file, which must stay open. */
void cfi_section__init_from_file(struct cfi_section *section, const struct elf_file *file);
void cfi_section__init_debug_frame(struct cfi_section *section, struct cursor bytes);
void cfi_section__deinit(struct cfi_section *section);

/* Entries are numbered in order of address. */
static inline size_t cfi_section__count(const struct cfi_section *section)
{
	return section->table ? section->table_count : section->index.count;
}

/* The number of the only entry that may cover an address. */
size_t cfi_section__nearest(const struct cfi_section *section, uint64_t address);
/* False if there is no such entry, or it is not sound. */
bool cfi_section__entry(const struct cfi_section *section, size_t number, struct cfi_entry *entry);
/* False if no sound entry covers the address. */
bool cfi_section__find(const struct cfi_section *section, uint64_t address,
		       struct cfi_entry *entry);

/* Reads an address in a DW_EH_PE_ encoding from a cursor that leads into the section. */
uint64_t cfi_section__read_address(const struct cfi_section *section, struct cursor *cursor,
				   uint8_t encoding);
/* Where the index says that an entry starts. */
uint64_t cfi_section__start(const struct cfi_section *section, size_t number);
