#include "util/runtime/hotspot/layout.h"

enum { MOST_ENTRIES = 8192, LONGEST_NAME = 64 };

enum export {
	STRUCTS,
	STRUCT_STRIDE,
	STRUCT_TYPE_NAME,
	STRUCT_FIELD_NAME,
	STRUCT_FIELD_TYPE,
	STRUCT_IS_STATIC,
	STRUCT_OFFSET,
	STRUCT_ADDRESS,
	TYPES,
	TYPE_STRIDE,
	TYPE_NAME,
	TYPE_SIZE,
};

static const char *const export_names[HOTSPOT_EXPORT_COUNT] = {
	HOTSPOT_STRUCTS,
	"gHotSpotVMStructEntryArrayStride",
	"gHotSpotVMStructEntryTypeNameOffset",
	"gHotSpotVMStructEntryFieldNameOffset",
	"gHotSpotVMStructEntryTypeStringOffset",
	"gHotSpotVMStructEntryIsStaticOffset",
	"gHotSpotVMStructEntryOffsetOffset",
	"gHotSpotVMStructEntryAddressOffset",
	"gHotSpotVMTypes",
	"gHotSpotVMTypeEntryArrayStride",
	"gHotSpotVMTypeEntryTypeNameOffset",
	"gHotSpotVMTypeEntrySizeOffset",
};

/* A field may have had several names. An empty member stands for the size of the type. */
static const struct {
	enum vm_field field;
	const char *type, *member;
} field_names[] = {
	{ VM_VERSION, "Abstract_VM_Version", "_vm_major_version" },
	{ VM_HEAPS, "CodeCache", "_heaps" },
	{ VM_CALL_STUB_RETURN, "StubRoutines", "_call_stub_return_address" },
	{ ARRAY_LENGTH, "GrowableArrayBase", "_len" },
	{ ARRAY_ITEMS, "GrowableArray<int>", "_data" },
	{ HEAP_MEMORY, "CodeHeap", "_memory" },
	{ HEAP_SEGMENT_MAP, "CodeHeap", "_segmap" },
	{ HEAP_SEGMENT_BITS, "CodeHeap", "_log2_segment_size" },
	{ SPACE_START, "VirtualSpace", "_low_boundary" },
	{ SPACE_END, "VirtualSpace", "_high_boundary" },
	{ BLOCK_IS_USED, "HeapBlock::Header", "_used" },
	{ BLOCK_SIZEOF, "HeapBlock", "" },
	{ BLOB_NAME, "CodeBlob", "_name" },
	{ BLOB_SIZE, "CodeBlob", "_size" },
	{ BLOB_FRAME_SIZE, "CodeBlob", "_frame_size" },
	{ BLOB_FRAME_COMPLETE, "CodeBlob", "_frame_complete_offset" },
	{ BLOB_DATA, "CodeBlob", "_data_offset" },
	{ BLOB_CODE_ADDRESS, "CodeBlob", "_code_begin" },
	{ BLOB_CODE_OFFSET, "CodeBlob", "_code_offset" },
	{ BLOB_MUTABLE_DATA, "CodeBlob", "_mutable_data" },
	{ BLOB_MUTABLE_SIZE, "CodeBlob", "_mutable_data_size" },
	{ BLOB_RELOCATION_SIZE, "CodeBlob", "_relocation_size" },
	{ NMETHOD_METHOD, "CompiledMethod", "_method" },
	{ NMETHOD_METHOD, "nmethod", "_method" },
	{ NMETHOD_COMPILE_ID, "nmethod", "_compile_id" },
	{ NMETHOD_STUBS, "nmethod", "_stub_offset" },
	{ NMETHOD_ORIGINAL_PC, "nmethod", "_orig_pc_offset" },
	{ NMETHOD_PCS, "nmethod", "_scopes_pcs_offset" },
	{ NMETHOD_METADATA, "nmethod", "_metadata_offset" },
	{ NMETHOD_DEPENDENCIES, "nmethod", "_dependencies_offset" },
	{ NMETHOD_SCOPES_ADDRESS, "CompiledMethod", "_scopes_data_begin" },
	{ NMETHOD_SCOPES_OFFSET, "nmethod", "_scopes_data_offset" },
	{ NMETHOD_IMMUTABLE_DATA, "nmethod", "_immutable_data" },
	{ NMETHOD_IMMUTABLE_SIZE, "nmethod", "_immutable_data_size" },
	{ PC_OFFSET, "PcDesc", "_pc_offset" },
	{ PC_SCOPE, "PcDesc", "_scope_decode_offset" },
	{ PC_SIZEOF, "PcDesc", "" },
	{ METHOD_CONSTANT_PART, "Method", "_constMethod" },
	{ CONSTANT_PART_POOL, "ConstMethod", "_constants" },
	{ CONSTANT_PART_FLAGS, "ConstMethod", "_flags" },
	{ CONSTANT_PART_FLAGS, "ConstMethod", "_flags._flags" },
	{ CONSTANT_PART_CODE_SIZE, "ConstMethod", "_code_size" },
	{ CONSTANT_PART_NAME, "ConstMethod", "_name_index" },
	{ CONSTANT_PART_WORDS, "ConstMethod", "_constMethod_size" },
	{ CONSTANT_PART_SIZEOF, "ConstMethod", "" },
	{ POOL_CLASS, "ConstantPool", "_pool_holder" },
	{ POOL_SOURCE_FILE, "ConstantPool", "_source_file_name_index" },
	{ POOL_SIZEOF, "ConstantPool", "" },
	{ CLASS_NAME, "Klass", "_name" },
	{ SYMBOL_LENGTH, "Symbol", "_length" },
	{ SYMBOL_TEXT, "Symbol", "_body" },
};

/* Any other type is a pointer, or is not read. */
static const struct {
	const char *name;
	uint8_t width;
	bool is_signed;
} types[] = { { "bool", 1 }, { "u2", 2 }, { "int16_t", 2, true }, { "u4", 4 }, { "int", 4, true } };

void hotspot_exports__init(struct hotspot_exports *hotspot, const struct elf_file *file,
			   const struct elf_exports *exports)
{
	hotspot->is_x86_64 = file->header.e_machine == EM_X86_64;
	for (size_t i = 0; i < HOTSPOT_EXPORT_COUNT; i++)
		hotspot->addresses[i] = elf_exports__address(exports, export_names[i]);
}

static char *text_at(struct process_memory *memory, uint64_t pointer, char *buffer)
{
	return process_memory__string(memory, process_memory__word(memory, pointer), buffer,
				      LONGEST_NAME);
}

static void set_field(struct hotspot_layout *layout, const char *type, const char *member,
		      const char *member_type, uint64_t value)
{
	for (size_t i = 0; i < ARRAY_SIZE(field_names); i++) {
		typeof(*layout->fields) *field = &layout->fields[field_names[i].field];

		if (strcmp(field_names[i].type, type) != 0 ||
		    strcmp(field_names[i].member, member) != 0)
			continue;
		*field = (typeof(*field)){ value, sizeof(uint64_t) };
		for (size_t j = 0; j < ARRAY_SIZE(types); j++) {
			if (strcmp(types[j].name, member_type) == 0)
				*field = (typeof(*field)){ value, types[j].width,
							   types[j].is_signed };
		}
	}
}

static void read_tables(struct hotspot_layout *layout, struct process_memory *memory,
			const uint64_t *values)
{
	char type[LONGEST_NAME], member[LONGEST_NAME], member_type[LONGEST_NAME];
	uint64_t entry = values[STRUCTS];

	for (size_t i = 0;
	     i < MOST_ENTRIES && *text_at(memory, entry + values[STRUCT_TYPE_NAME], type);
	     i++, entry += values[STRUCT_STRIDE]) {
		const uint32_t is_static =
			process_memory__word(memory, entry + values[STRUCT_IS_STATIC]);

		set_field(layout, type, text_at(memory, entry + values[STRUCT_FIELD_NAME], member),
			  text_at(memory, entry + values[STRUCT_FIELD_TYPE], member_type),
			  process_memory__word(
				  memory,
				  entry + values[is_static ? STRUCT_ADDRESS : STRUCT_OFFSET]));
	}
	entry = values[TYPES];
	for (size_t i = 0; i < MOST_ENTRIES && *text_at(memory, entry + values[TYPE_NAME], type);
	     i++, entry += values[TYPE_STRIDE])
		set_field(layout, type, "", "",
			  process_memory__word(memory, entry + values[TYPE_SIZE]));
}

bool hotspot_layout__read(struct hotspot_layout *layout, struct process_memory *memory,
			  const struct hotspot_exports *exports, uint64_t bias)
{
	uint64_t values[HOTSPOT_EXPORT_COUNT];

	*layout = (struct hotspot_layout){};
	for (size_t i = 0; i < HOTSPOT_EXPORT_COUNT; i++)
		values[i] = process_memory__word(memory, exports->addresses[i] + bias);
	read_tables(layout, memory, values);
	layout->version = hotspot_layout__get(layout, memory, VM_VERSION, 0);

	bool is_known = exports->is_x86_64 && layout->version >= HOTSPOT_OLDEST &&
			layout->version <= HOTSPOT_NEWEST;

	/* The VM of Java 8 calls itself 25 too. */
	for (enum vm_field field = 0; field < VM_FIELDS_OF_ALL; field++)
		is_known &= hotspot_layout__has(layout, field);
	layout->is_unknown = layout->version && !is_known;
	return is_known;
}

uint64_t hotspot_layout__get(const struct hotspot_layout *layout, struct process_memory *memory,
			     enum vm_field field, uint64_t object)
{
	const unsigned int width = layout->fields[field].width, spare = 64 - 8 * width;
	uint64_t value = 0;

	if (!width ||
	    !process_memory__read(memory, object + layout->fields[field].value, &value, width))
		return 0;
	return layout->fields[field].is_signed ? (uint64_t)((int64_t)(value << spare) >> spare)
					       : value;
}

/* UNSIGNED5 of Pack200. From version 20 on, the byte 0 is not used. */
uint32_t hotspot_layout__number(const struct hotspot_layout *layout, struct cursor *bytes)
{
	enum { FIRST_HIGH_BYTE = 192, MOST_BYTES = 5 };
	const uint32_t unused = layout->version >= 20;
	uint32_t sum = 0;

	for (uint32_t i = 0, byte = FIRST_HIGH_BYTE; i < MOST_BYTES && byte >= FIRST_HIGH_BYTE;
	     i++) {
		byte = cursor__u8(bytes);
		sum += (byte - unused) << 6 * i;
	}
	return sum;
}
