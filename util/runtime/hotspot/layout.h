/* Where a HotSpot VM keeps things, by the tables that it exports for debuggers. */
#pragma once

#include "util/runtime/process_memory.h"
#include "util/symbol/elf/elf_exports.h"

#define HOTSPOT_STRUCTS "gHotSpotVMStructs"

enum { HOTSPOT_OLDEST = 17, HOTSPOT_NEWEST = 25, HOTSPOT_EXPORT_COUNT = 12 };

/* The file's addresses of the variables that lead to those tables. */
struct hotspot_exports {
	uint64_t addresses[HOTSPOT_EXPORT_COUNT];
	bool is_x86_64;
};

void hotspot_exports__init(struct hotspot_exports *hotspot, const struct elf_file *file,
			   const struct elf_exports *exports);

/* A _SIZEOF is the size of a type. */
enum vm_field {
	VM_VERSION,
	VM_HEAPS,
	VM_CALL_STUB_RETURN,
	ARRAY_LENGTH,
	ARRAY_ITEMS,
	HEAP_MEMORY,
	HEAP_SEGMENT_MAP,
	HEAP_SEGMENT_BITS,
	SPACE_START,
	SPACE_END,
	BLOCK_IS_USED,
	BLOCK_SIZEOF,
	BLOB_NAME,
	BLOB_SIZE,
	BLOB_FRAME_SIZE,
	BLOB_FRAME_COMPLETE,
	BLOB_DATA,
	NMETHOD_METHOD,
	NMETHOD_COMPILE_ID,
	NMETHOD_STUBS,
	NMETHOD_ORIGINAL_PC,
	NMETHOD_PCS,
	PC_OFFSET,
	PC_SCOPE,
	PC_SIZEOF,
	METHOD_CONSTANT_PART,
	CONSTANT_PART_POOL,
	CONSTANT_PART_FLAGS,
	CONSTANT_PART_CODE_SIZE,
	CONSTANT_PART_NAME,
	CONSTANT_PART_WORDS,
	CONSTANT_PART_SIZEOF,
	POOL_CLASS,
	POOL_SOURCE_FILE,
	POOL_SIZEOF,
	CLASS_NAME,
	SYMBOL_LENGTH,
	SYMBOL_TEXT,
	VM_FIELDS_OF_ALL, /* the number of those that every version has */
	BLOB_CODE_ADDRESS = VM_FIELDS_OF_ALL,
	BLOB_CODE_OFFSET,
	BLOB_MUTABLE_DATA,
	BLOB_MUTABLE_SIZE,
	BLOB_RELOCATION_SIZE,
	NMETHOD_METADATA,
	NMETHOD_DEPENDENCIES,
	NMETHOD_SCOPES_ADDRESS,
	NMETHOD_SCOPES_OFFSET,
	NMETHOD_IMMUTABLE_DATA,
	NMETHOD_IMMUTABLE_SIZE,
	VM_FIELD_COUNT,
};

struct hotspot_layout {
	struct {
		uint64_t value; /* an offset, an address for a static field, or a size */
		uint8_t width; /* 0 if this version has no such field */
		bool is_signed;
	} fields[VM_FIELD_COUNT];
	uint32_t version; /* 0 until the VM has set it */
	bool is_unknown; /* it has, and is not one that we can read */
};

/* False if the tables cannot be read yet, or the VM is unknown. */
bool hotspot_layout__read(struct hotspot_layout *layout, struct process_memory *memory,
			  const struct hotspot_exports *exports, uint64_t bias);

static inline bool hotspot_layout__has(const struct hotspot_layout *layout, enum vm_field field)
{
	return layout->fields[field].width;
}

static inline uint64_t hotspot_layout__value(const struct hotspot_layout *layout,
					     enum vm_field field)
{
	return layout->fields[field].value;
}

/* A field of the object at an address, which is 0 for a static one. 0 if it cannot be read. */
uint64_t hotspot_layout__get(const struct hotspot_layout *layout, struct process_memory *memory,
			     enum vm_field field, uint64_t object);

/* The numbers of varying length in the VM's tables of scopes and of lines. */
uint32_t hotspot_layout__number(const struct hotspot_layout *layout, struct cursor *bytes);
