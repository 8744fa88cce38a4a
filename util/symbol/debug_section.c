#include "util/symbol/debug_section.h"

#include "util/symbol/cache.h"
#include "util/symbol/identity.h"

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

struct debug_section debug_section__locate(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf64_Chdr chdr;
	uint64_t end;

	if (!elf_file__section(file, name, &header) ||
	    __builtin_add_overflow(header.sh_offset, header.sh_size, &end) || end > file->size)
		return (struct debug_section){};

	struct debug_section section = { file, name, header.sh_offset, header.sh_size,
					 header.sh_size };

	if (!(header.sh_flags & SHF_COMPRESSED))
		return section;
	if (file->header.e_ident[EI_CLASS] != ELFCLASS64 || header.sh_size < sizeof(chdr) ||
	    elf_file__read(file, header.sh_offset, &chdr, sizeof(chdr)) != sizeof(chdr) ||
	    !chdr.ch_type || chdr.ch_size / MAX_COMPRESSION_RATIO > file->size)
		return (struct debug_section){};
	section.offset += sizeof(chdr);
	section.stored_size -= sizeof(chdr);
	section.size = chdr.ch_size;
	section.compression = chdr.ch_type;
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

/* Anyone can claim a build-id, and dwz rewrites a file under its own: so the name holds its inode.
 */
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
