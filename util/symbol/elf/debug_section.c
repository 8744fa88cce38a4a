#include "util/symbol/elf/debug_section.h"

#include "util/symbol/cache.h"
#include "util/symbol/identity.h"

#include <endian.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

enum {
	COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
	MAX_COMPRESSION_RATIO = 100,
	MAPPED_SECTION_SIZE = 32 * 1024 * 1024, /* from here on, only what is used is read */
	CACHED_SECTION_SIZE = 64 * 1024, /* a smaller one inflates as fast as it is opened */
};

/* Steps over the header of a compressed section. */
static bool take_header(struct debug_section *section, void *header, size_t size)
{
	if (section->stored_size < size ||
	    elf_file__read(section->file, section->offset, header, size) != size)
		return false;
	section->offset += size;
	section->stored_size -= size;
	return true;
}

static bool read_compression(struct debug_section *section)
{
	Elf64_Chdr header;

	if (section->file->header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    !take_header(section, &header, sizeof(header)))
		return false;
	section->size = header.ch_size;
	section->compression = header.ch_type;
	return header.ch_type;
}

/* The older form, which Go's linker wrote for long, has "ZLIB" and a big-endian size. */
static bool read_gnu_compression(struct debug_section *section)
{
	uint8_t header[12];

	if (!take_header(section, header, sizeof(header)))
		return false;
	section->size = be64toh(load_u64(header + 4));
	section->compression = ELFCOMPRESS_ZLIB;
	return memcmp(header, "ZLIB", 4) == 0;
}

struct debug_section debug_section__locate(const struct elf_file *file, const char *name)
{
	AUTO_FREE char *gnu_name = xasprintf(".z%s", name + 1);
	GElf_Shdr header;
	const bool has_gnu_name = !elf_file__section(file, name, &header);
	uint64_t end;

	if ((has_gnu_name && !elf_file__section(file, gnu_name, &header)) ||
	    __builtin_add_overflow(header.sh_offset, header.sh_size, &end) || end > file->size)
		return (struct debug_section){};

	struct debug_section section = { file, name, header.sh_offset, header.sh_size,
					 header.sh_size };

	if ((has_gnu_name && !read_gnu_compression(&section)) ||
	    ((header.sh_flags & SHF_COMPRESSED) && !read_compression(&section)) ||
	    section.size / MAX_COMPRESSION_RATIO > file->size)
		return (struct debug_section){};
	return section;
}

size_t debug_section__lead(const struct debug_section *section)
{
	return section->compression ? 0 : section->offset % getpagesize();
}

static bool read_stored(const struct debug_section *section, char *into)
{
	return elf_file__read(section->file, section->offset, into, section->stored_size) ==
	       section->stored_size;
}

static bool map_over(char *into, size_t size, int fd, uint64_t offset)
{
	return mmap(into, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, fd,
		    (off_t)offset) != MAP_FAILED;
}

static bool inflate(const struct debug_section *section, char *into)
{
	AUTO_FREE char *stored = xmalloc(section->stored_size);

	if (!read_stored(section, stored))
		return false;
	if (section->compression == COMPRESSION_ZSTD)
		return ZSTD_decompress(into, section->size, stored, section->stored_size) ==
		       section->size;

	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();

	if (!inflater)
		out_of_memory();

	const enum libdeflate_result result = libdeflate_zlib_decompress(
		inflater, stored, section->stored_size, into, section->size, NULL);

	libdeflate_free_decompressor(inflater);
	return result == LIBDEFLATE_SUCCESS;
}

char *debug_section__read(const struct debug_section *section)
{
	AUTO_FREE char *bytes = section->size ? xmalloc(section->size) : NULL;

	if (bytes && (section->compression ? inflate(section, bytes) : read_stored(section, bytes)))
		return STEAL(bytes);
	return NULL;
}

/* Anyone can claim a build-id, and dwz keeps it when it rewrites a file: so this names the file. */
static char *name_in_cache(const struct debug_section *section)
{
	struct stat status;

	if (section->size < CACHED_SECTION_SIZE || !section->file->build_id.size ||
	    fstat(section->file->fd, &status) < 0)
		return NULL;
	return xasprintf("%s-%jx-%jx-%" PRIx64, section->name + 1, (uintmax_t)status.st_dev,
			 (uintmax_t)status.st_ino, stat__modified(&status));
}

/* This only saves time, so it displaces nothing, and a failure is nobody's concern. */
static bool inflate_through_cache(const struct debug_section *section, const char *name, char *into)
{
	const struct elf_file *file = section->file;
	AUTO_CLOSE const int fd = cache__open_part(&file->build_id, name);

	if (fd >= 0 && (uint64_t)lseek(fd, 0, SEEK_END) == section->size)
		return map_over(into, section->size, fd, 0);
	if (!inflate(section, into))
		return false;
	if (cache__has_room(section->size))
		error__delete(cache__add_part(&file->build_id, name, NULL,
					      cursor__over(into, section->size), file->path));
	return true;
}

bool debug_section__load(const struct debug_section *section, char *into)
{
	const size_t lead = debug_section__lead(section);

	if (section->compression) {
		AUTO_FREE char *name = name_in_cache(section);

		return name ? inflate_through_cache(section, name, into) : inflate(section, into);
	}
	if (section->size < MAPPED_SECTION_SIZE || section->file->image)
		return read_stored(section, into);
	return map_over(into - lead, lead + section->size, section->file->fd,
			section->offset - lead);
}
