#include "util/unwind/cfi_section.h"

#include "util/base/leb128.h"

#include <dwarf.h>

enum { ENCODING_FORMAT = 0x0f, ENCODING_BASE = 0x70, TABLE_ROW_SIZE = 8 };

struct cfi_index_entry {
	uint64_t start;
	uint64_t position;
};

/* What both kinds of entry begin with. */
struct entry_header {
	struct cursor body;
	bool is_common;
	uint64_t common_position; /* for the other kind */
	uint64_t next_position;
};

static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding)
{
	switch (encoding & ENCODING_FORMAT) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor__u64(cursor);
	case DW_EH_PE_uleb128:
		return cursor__uleb128(cursor);
	case DW_EH_PE_sleb128:
		return cursor__sleb128(cursor);
	case DW_EH_PE_udata2:
		return cursor__u16(cursor);
	case DW_EH_PE_sdata2:
		return (int16_t)cursor__u16(cursor);
	case DW_EH_PE_udata4:
		return cursor__u32(cursor);
	case DW_EH_PE_sdata4:
		return (int32_t)cursor__u32(cursor);
	default:
		cursor__fail(cursor);
		return 0;
	}
}

uint64_t cfi_section__read_address(const struct cfi_section *section, struct cursor *cursor,
				   uint8_t encoding)
{
	const uint64_t here = section->address + (cursor->at - section->bytes.at);
	const uint64_t value = read_encoded(cursor, encoding);

	if ((encoding & ENCODING_BASE) == DW_EH_PE_pcrel)
		return here + value;
	if ((encoding & ENCODING_BASE) != DW_EH_PE_absptr)
		cursor__fail(cursor);
	return value;
}

static bool read_header(const struct cfi_section *section, uint64_t position,
			struct entry_header *header)
{
	struct cursor cursor = section->bytes;

	cursor__bytes(&cursor, position);

	const uint32_t length = cursor__u32(&cursor);
	const bool is_long = length == UINT32_MAX;

	header->body = cursor__slice(&cursor, is_long ? cursor__u64(&cursor) : length);
	if (cursor.overrun)
		return false;
	header->next_position = cursor.at - section->bytes.at;

	const uint64_t id_position = header->body.at - section->bytes.at;
	const bool id_is_long = is_long && section->is_debug_frame;
	const uint64_t id = id_is_long ? cursor__u64(&header->body) : cursor__u32(&header->body);

	if (section->is_debug_frame) {
		header->is_common = id == (id_is_long ? UINT64_MAX : UINT32_MAX);
		header->common_position = id;
	} else {
		header->is_common = id == 0;
		header->common_position = id_position - id;
	}
	if (cursor__left(&header->body) > MAX_CFI_ENTRY_SIZE)
		cursor__fail(&header->body);
	return true;
}

/* Each letter after the 'z' has its operands in 'data'. */
static bool read_augmentation(const char *letters, struct cursor data, struct cfi_entry *entry)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			entry->address_encoding = cursor__u8(&data);
		else if (*letters == 'P')
			read_encoded(&data, cursor__u8(&data));
		else if (*letters == 'L')
			cursor__u8(&data);
		else if (*letters == 'S')
			entry->signal_frame = true;
		else if (!strchr("BG", *letters)) /* arm64's signing key and stack tags */
			return false;
	}
	return !data.overrun;
}

static bool read_common_entry(const struct cfi_section *section, uint64_t position,
			      struct cfi_entry *entry)
{
	enum { MAX_AUGMENTATION = 16 };
	struct entry_header header;

	if (!read_header(section, position, &header) || !header.is_common)
		return false;

	struct cursor *body = &header.body;
	const uint8_t version = cursor__u8(body);
	struct cursor ahead = cursor__over(body->at, MIN(cursor__left(body), MAX_AUGMENTATION));
	const char *augmentation = cursor__string(&ahead);

	cursor__bytes(body, strlen(augmentation) + 1);
	if (ahead.overrun || (version != 1 && version != 3 && version != 4))
		return false;
	/* The size of an address, then that of a segment selector. */
	if (version == 4 && cursor__u16(body) != sizeof(uint64_t))
		return false;
	*entry = (struct cfi_entry){ .has_augmentation_data = *augmentation == 'z' };
	entry->code_alignment = cursor__uleb128(body);
	entry->data_alignment = cursor__sleb128(body);
	entry->return_register = version == 1 ? cursor__u8(body) : cursor__uleb128(body);

	struct cursor data = cursor__over(NULL, 0);

	if (entry->has_augmentation_data) {
		data = cursor__slice(body, cursor__uleb128(body));
		augmentation++;
	}
	entry->initial_instructions = *body;
	return read_augmentation(augmentation, data, entry) && !body->overrun;
}

static bool read_entry(const struct cfi_section *section, struct entry_header *header,
		       struct cfi_entry *entry)
{
	struct cursor *body = &header->body;

	if (header->is_common || body->overrun ||
	    !read_common_entry(section, header->common_position, entry))
		return false;
	entry->start = cfi_section__read_address(section, body, entry->address_encoding);
	entry->size = read_encoded(body, entry->address_encoding);
	if (entry->has_augmentation_data)
		cursor__bytes(body, cursor__uleb128(body));
	entry->instructions = *body;
	return !body->overrun;
}

static int compare_starts(const void *left, const void *right)
{
	return COMPARE(((const struct cfi_index_entry *)left)->start,
		       ((const struct cfi_index_entry *)right)->start);
}

static void build_index(struct cfi_section *section)
{
	struct entry_header header;
	struct cfi_entry entry;

	/* A linker leaves the entries of functions that it dropped, with a start of 0. */
	for (uint64_t at = 0; read_header(section, at, &header); at = header.next_position) {
		if (read_entry(section, &header, &entry) && entry.start && entry.size)
			vector__push(&section->index, (struct cfi_index_entry){ entry.start, at });
	}
	vector__sort(&section->index, compare_starts);
}

/* Every linker writes the table in the same encoding. */
static void take_search_table(struct cfi_section *section, struct cursor header, uint64_t address)
{
	const uint8_t version = cursor__u8(&header);
	const uint8_t section_encoding = cursor__u8(&header);
	const uint8_t count_encoding = cursor__u8(&header);
	const uint8_t table_encoding = cursor__u8(&header);

	read_encoded(&header, section_encoding);

	const uint64_t count = read_encoded(&header, count_encoding);
	const uint8_t *table = cursor__array(&header, count, TABLE_ROW_SIZE);

	if (header.overrun || version != 1 || count == 0 ||
	    table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return;
	section->table = table;
	section->table_count = count;
	section->table_base = address;
}

void cfi_section__init_eh_frame(struct cfi_section *section, struct cursor bytes, uint64_t address,
				struct cursor header, uint64_t header_address)
{
	*section = (struct cfi_section){ .bytes = bytes, .address = address };
	take_search_table(section, header, header_address);
	if (!section->table)
		build_index(section);
}

/* Without sections, the header's segment says where the entries start, but not where they end. */
void cfi_section__init_from_file(struct cfi_section *section, const struct elf_file *file)
{
	uint64_t address = 0, header_address = file->eh_frame_header.address;
	struct cursor bytes = elf_file__section_bytes(file, ".eh_frame", &address);
	struct cursor header = elf_file__section_bytes(file, ".eh_frame_hdr", &header_address);

	if (!cursor__left(&bytes) && header_address) {
		struct cursor fields = header = elf_file__rest_of_segment(file, header_address);
		const uint8_t encoding = cursor__u32(&fields) >> 8;

		address = cfi_section__read_address(&(struct cfi_section){ header, header_address },
						    &fields, encoding);
		bytes = elf_file__rest_of_segment(file, address);
	}
	cfi_section__init_eh_frame(section, bytes, address, header, header_address);
}

void cfi_section__init_debug_frame(struct cfi_section *section, struct cursor bytes)
{
	*section = (struct cfi_section){ .bytes = bytes, .is_debug_frame = true };
	build_index(section);
}

void cfi_section__deinit(struct cfi_section *section)
{
	vector__deinit(&section->index);
}

static struct cfi_index_entry index_entry(const struct cfi_section *section, size_t index)
{
	if (!section->table)
		return section->index.items[index];

	const uint8_t *row = section->table + index * TABLE_ROW_SIZE;

	return (struct cfi_index_entry){
		.start = section->table_base + (int32_t)load_u32(row),
		.position = section->table_base + (int32_t)load_u32(row + 4) - section->address,
	};
}

uint64_t cfi_section__start(const struct cfi_section *section, size_t number)
{
	return index_entry(section, number).start;
}

size_t cfi_section__nearest(const struct cfi_section *section, uint64_t address)
{
	size_t first = 0;

	for (size_t count = cfi_section__count(section); count > 1; count -= count / 2)
		first += index_entry(section, first + count / 2).start <= address ? count / 2 : 0;
	return first;
}

bool cfi_section__entry(const struct cfi_section *section, size_t number, struct cfi_entry *entry)
{
	struct entry_header header;

	return number < cfi_section__count(section) &&
	       read_header(section, index_entry(section, number).position, &header) &&
	       read_entry(section, &header, entry);
}

bool cfi_section__find(const struct cfi_section *section, uint64_t address, struct cfi_entry *entry)
{
	return cfi_section__entry(section, cfi_section__nearest(section, address), entry) &&
	       address - entry->start < entry->size;
}
