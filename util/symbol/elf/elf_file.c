#include "util/symbol/elf/elf_file.h"

#include "util/base/file.h"

#include <sys/stat.h>

enum { MAX_SEGMENTS = 4096, MAX_NOTE_SIZE = 1024 * 1024 };

static void take_build_id(struct elf_file *file, Elf_Data *notes)
{
	GElf_Nhdr note;
	size_t name, value;

	for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &value));) {
		const uint8_t *bytes = notes->d_buf;

		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0)
			continue;
		file->build_id.size = MIN(note.n_descsz, BUILD_ID_MAX_SIZE);
		memcpy(file->build_id.bytes, bytes + value, file->build_id.size);
		return;
	}
}

static void read_note_sections(struct elf_file *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     !file->build_id.size && (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE &&
		    header.sh_size <= MAX_NOTE_SIZE)
			take_build_id(file, elf_getdata(section, NULL));
	}
}

static void read_segments(struct elf_file *file)
{
	size_t count = 0;
	GElf_Phdr header;

	if (elf_getphdrnum(file->elf, &count) < 0)
		return;
	for (size_t i = 0; i < MIN(count, MAX_SEGMENTS) && gelf_getphdr(file->elf, i, &header);
	     i++) {
		const struct elf_segment segment = { header.p_offset,	    header.p_vaddr,
						     header.p_filesz,	    header.p_memsz,
						     header.p_flags & PF_X, header.p_flags & PF_W };

		if (header.p_type == PT_LOAD)
			vector__push(&file->segments, segment);
		if (header.p_type == PT_DYNAMIC)
			file->dynamic = segment;
		if (header.p_type == PT_GNU_EH_FRAME)
			file->eh_frame_header = segment;
		if (header.p_type == PT_NOTE && !file->build_id.size &&
		    header.p_filesz <= MAX_NOTE_SIZE)
			take_build_id(file, elf_getdata_rawchunk(file->elf, header.p_offset,
								 header.p_filesz,
								 header.p_align == 8 ? ELF_T_NHDR8
										     : ELF_T_NHDR));
	}
}

static struct error *begin(struct elf_file source, const char *path, struct elf_file **opened)
{
	OWNED(elf_file) file = xmemdup(&source, sizeof(source));

	*opened = NULL;
	file->path = xstrdup(path);
	/* Files in /proc claim to be empty, and reading some of them has effects. */
	if (file->size >= sizeof(Elf32_Ehdr))
		file->elf = file->image ? elf_memory(file->image, file->size)
					: elf_begin(file->fd, ELF_C_READ, NULL);
	if (!file->elf || elf_kind(file->elf) != ELF_K_ELF ||
	    !gelf_getehdr(file->elf, &file->header))
		return error__new("'%s' is not an ELF file", path);
	read_note_sections(file);
	read_segments(file);
	*opened = STEAL(file);
	return NULL;
}

/* Before main, because libelf keeps the version in a variable that no lock guards. */
__attribute__((constructor)) static void choose_elf_version(void)
{
	elf_version(EV_CURRENT);
}

struct error *elf_file__from_fd(int fd, const char *path, struct elf_file **file)
{
	struct stat status = {};

	fstat(fd, &status);
	return begin((struct elf_file){ .fd = fd, .size = status.st_size }, path, file);
}

struct error *elf_file__from_image(char *image, size_t size, const char *path,
				   struct elf_file **file)
{
	return begin((struct elf_file){ .fd = -1, .image = image, .size = size }, path, file);
}

struct error *elf_file__open(const char *path, struct elf_file **file)
{
	int fd;

	*file = NULL;
	TRY(file__open_regular(path, &fd));
	return elf_file__from_fd(fd, path, file);
}

struct elf_file *elf_file__if_valid(int fd, const char *path)
{
	struct elf_file *file = NULL;

	if (fd >= 0)
		error__delete(elf_file__from_fd(fd, path, &file));
	return file;
}

struct elf_file *elf_file__with_build_id(int fd, const char *path, const struct build_id *id)
{
	OWNED(elf_file) file = elf_file__if_valid(fd, path);

	return file && build_id__equal(&file->build_id, id) ? STEAL(file) : NULL;
}

void elf_file__delete(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	close_descriptor(&file->fd);
	vector__deinit(&file->segments);
	free(file->image);
	free(file->path);
	free(file);
}

Elf_Scn *elf_file__section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	GElf_Shdr unwanted;
	size_t names;

	if (!header)
		header = &unwanted;
	if (elf_getshdrstrndx(file->elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
			continue;

		const char *found = elf_strptr(file->elf, names, header->sh_name);

		if (found && strcmp(found, name) == 0)
			return section;
	}
	return NULL;
}

struct cursor elf_file__section_bytes(const struct elf_file *file, const char *name,
				      uint64_t *address)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file__section(file, name, &header);

	if (!section || (header.sh_flags & SHF_COMPRESSED))
		return cursor__over(NULL, 0);
	if (address)
		*address = header.sh_addr;

	const Elf_Data *data = elf_getdata(section, NULL);

	return data ? cursor__over(data->d_buf, data->d_size) : cursor__over(NULL, 0);
}

size_t elf_file__read(const struct elf_file *file, uint64_t offset, void *buffer, size_t size)
{
	if (!file->image) {
		const ssize_t got = pread(file->fd, buffer, size, (off_t)offset);

		return MAX(got, 0);
	}
	if (offset >= file->size)
		return 0;
	size = MIN(size, file->size - offset);
	memcpy(buffer, file->image + offset, size);
	return size;
}

bool elf_file__address_of(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	vector__for_each (segment, &file->segments) {
		if (offset - segment->offset < segment->file_size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool elf_file__offset_of(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
	vector__for_each (segment, &file->segments) {
		if (address - segment->address < segment->memory_size) {
			*offset = address - segment->address + segment->offset;
			return true;
		}
	}
	return false;
}

bool elf_file__read_at(const struct elf_file *file, uint64_t address, void *buffer, size_t size)
{
	uint64_t offset = 0;

	return elf_file__offset_of(file, address, &offset) &&
	       elf_file__read(file, offset, buffer, size) == size;
}

void *elf_file__copy(const struct elf_file *file, uint64_t address, uint64_t size)
{
	if (size > file->size)
		return NULL;

	AUTO_FREE char *copy = xmalloc(size + 1);

	copy[size] = '\0';
	return elf_file__read_at(file, address, copy, size) ? STEAL(copy) : NULL;
}

struct cursor elf_file__rest_of_segment(const struct elf_file *file, uint64_t address)
{
	vector__for_each (segment, &file->segments) {
		const uint64_t lead = address - segment->address;
		const Elf_Data *data =
			lead < segment->file_size
				? elf_getdata_rawchunk(file->elf, (int64_t)(segment->offset + lead),
						       segment->file_size - lead, ELF_T_BYTE)
				: NULL;

		if (data)
			return cursor__over(data->d_buf, data->d_size);
	}
	return cursor__over(NULL, 0);
}

uint64_t elf_file__dynamic_value(const struct elf_file *file, int64_t tag)
{
	Elf64_Dyn entries[512];
	const size_t size = file->header.e_ident[EI_CLASS] == ELFCLASS64
				    ? elf_file__read(file, file->dynamic.offset, entries,
						     MIN(file->dynamic.file_size, sizeof(entries)))
				    : 0;

	for (size_t i = 0; i < size / sizeof(entries[0]) && entries[i].d_tag != DT_NULL; i++) {
		if (entries[i].d_tag == tag)
			return entries[i].d_un.d_val;
	}
	return 0;
}
