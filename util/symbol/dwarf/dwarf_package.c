/* The format is that of section 7.3.5 of DWARF 5, and of GNU's version 2 before it. */
#include "util/symbol/dwarf/dwarf_package.h"

#include "util/base/file.h"
#include "util/data/write/encode.h"

#include <sys/mman.h>

enum part { INFO, ABBREVIATIONS, LINES, STRING_OFFSETS, RANGES, STRINGS, INDEX, PART_COUNT };

enum { GNU_VERSION = 2, OFFSETS_HEADER_SIZE = 8, WORD = sizeof(uint32_t) };

static const char *const part_names[PART_COUNT] = {
	".debug_info.dwo",     ".debug_abbrev.dwo", ".debug_line.dwo", ".debug_str_offsets.dwo",
	".debug_rnglists.dwo", ".debug_str.dwo",    ".debug_cu_index",
};

/* The DW_SECT_ numbers. GNU's 8 is something else, but it has no such section either. */
static const uint32_t part_numbers[STRINGS] = { 1, 3, 4, 6, 8 };

struct dwarf_package {
	struct elf_file *file;
	struct cursor parts[PART_COUNT];
	char *inflated[PART_COUNT];
	uint32_t version, columns, units, slots;
	const uint8_t *ids, *rows, *numbers, *offsets, *sizes;
};

static bool read_index(struct dwarf_package *package)
{
	struct cursor index = package->parts[INDEX];

	package->version = cursor__u32(&index);
	package->columns = cursor__u32(&index);
	package->units = cursor__u32(&index);
	package->slots = cursor__u32(&index);
	package->ids = cursor__array(&index, package->slots, sizeof(uint64_t));
	package->rows = cursor__array(&index, package->slots, WORD);
	package->numbers = cursor__array(&index, package->columns, WORD);
	package->offsets = cursor__array(&index, package->units, (uint64_t)package->columns * WORD);
	package->sizes = cursor__array(&index, package->units, (uint64_t)package->columns * WORD);
	return !index.overrun;
}

struct dwarf_package *dwarf_package__open(int fd, const char *path)
{
	struct dwarf_package *package = xcalloc(1, sizeof(*package));

	package->file = elf_file__if_valid(fd, path);
	for (enum part part = 0; package->file && part < PART_COUNT; part++) {
		const struct debug_section section =
			debug_section__locate(package->file, part_names[part]);

		package->inflated[part] = debug_section__read(&section);
		package->parts[part] = cursor__over(package->inflated[part], section.size);
	}
	if (package->file && read_index(package))
		return package;
	dwarf_package__delete(package);
	return NULL;
}

void dwarf_package__delete(struct dwarf_package *package)
{
	if (!package)
		return;
	for (enum part part = 0; part < PART_COUNT; part++)
		free(package->inflated[part]);
	elf_file__delete(package->file);
	free(package);
}

/* Counted from 1; 0 if there is none. */
static uint32_t find_row(const struct dwarf_package *package, uint64_t id)
{
	for (size_t slot = 0; slot < package->slots; slot++) {
		const uint32_t row = load_u32(package->rows + slot * WORD);

		if (load_u64(package->ids + slot * sizeof(id)) == id && row <= package->units)
			return row;
	}
	return 0;
}

static struct cursor contribution(const struct dwarf_package *package, uint32_t row, enum part part)
{
	struct cursor whole = package->parts[part];

	for (size_t column = 0; column < package->columns; column++) {
		const size_t cell = ((row - 1) * (size_t)package->columns + column) * WORD;

		if (load_u32(package->numbers + column * WORD) != part_numbers[part])
			continue;
		cursor__bytes(&whole, load_u32(package->offsets + cell));
		return cursor__slice(&whole, load_u32(package->sizes + cell));
	}
	return cursor__over(NULL, 0);
}

/* All units share the strings, so each takes along only its own. */
static void gather_strings(const struct dwarf_package *package, struct cursor old,
			   struct output *offsets, struct output *strings)
{
	const size_t header = package->version == GNU_VERSION ? 0 : OFFSETS_HEADER_SIZE;
	const size_t most = cursor__left(&package->parts[STRINGS]) + cursor__left(&old);
	const uint8_t *head = cursor__bytes(&old, header);

	output__bytes(offsets, head ?: old.at, head ? header : 0);
	while (cursor__left(&old) >= WORD && strings->length <= 2 * most) {
		struct cursor from = package->parts[STRINGS];

		cursor__bytes(&from, cursor__u32(&old));

		const char *text = cursor__string(&from);

		encode_u32(offsets, strings->length);
		output__bytes(strings, text, strlen(text) + 1);
	}
}

int dwarf_package__extract(const struct dwarf_package *package, uint64_t id)
{
	const uint32_t row = find_row(package, id);
	struct cursor parts[INDEX];
	struct dwarf_image_header header;
	SCRATCH(offsets);
	SCRATCH(strings);
	SCRATCH(image);

	if (!row)
		return -1;
	for (enum part part = 0; part < STRINGS; part++)
		parts[part] = contribution(package, row, part);
	gather_strings(package, parts[STRING_OFFSETS], &offsets, &strings);
	parts[STRING_OFFSETS] = cursor__over(offsets.data, offsets.length);
	parts[STRINGS] = cursor__over(strings.data, strings.length);
	dwarf_image_header__init(&header, package->file);
	output__repeat(&image, 0, sizeof(header));
	for (enum part part = 0; part < INDEX; part++) {
		if (cursor__left(&parts[part]))
			dwarf_image_header__add(&header, part, part_names[part], image.length,
						cursor__left(&parts[part]));
		output__bytes(&image, parts[part].at, cursor__left(&parts[part]));
		output__repeat(&image, 0, 8 - image.length % 8);
	}
	memcpy(image.data, &header, sizeof(header));

	const int fd = memfd_create("unit.dwo", MFD_CLOEXEC);

	if (write(fd, image.data, image.length) == (ssize_t)image.length)
		return fd;
	close_descriptor(&fd);
	return -1;
}
