#include "util/symbol/kernel/this_machine.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/symbol/placement.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

enum { MAX_NOTES_SIZE = 64 * 1024, MAX_MODULE_LIST_SIZE = 16 << 20 };

static bool differs(const char *recorded, const char *ours)
{
	return recorded && strcmp(recorded, ours) != 0;
}

enum origin recording__kernel_origin(const struct recording *recording)
{
	struct utsname ours;

	uname(&ours);
	if (differs(recording->os_release, ours.release) || differs(recording->arch, ours.machine))
		return ORIGIN_ELSEWHERE;
	if (recording->os_release)
		return ORIGIN_HERE;

	/* Attributes from before Linux 4.1 come from no machine that we run on. */
	const bool is_ancient = recording->events.count &&
				recording->events.items[0]->attr.size < PERF_ATTR_SIZE_VER5;

	return is_ancient ? ORIGIN_ELSEWHERE : ORIGIN_UNKNOWN;
}

enum origin recording__origin(const struct recording *recording)
{
	struct utsname ours;

	uname(&ours);
	return differs(recording->hostname, ours.nodename) ? ORIGIN_ELSEWHERE
							   : recording__kernel_origin(recording);
}

bool recording__is_from_this_boot(const struct recording *recording)
{
	const uint64_t boot = clock__read(CLOCK_REALTIME) - clock__read(CLOCK_BOOTTIME);

	return recording__origin(recording) == ORIGIN_HERE &&
	       (!recording__modified(recording) ||
		recording__modified(recording) >= (int64_t)(boot / NSEC_PER_SEC));
}

static struct build_id read_build_id_note(const char *path)
{
	SCRATCH(bytes);

	error__delete(file__read(path, MAX_NOTES_SIZE, &bytes));
	for (struct cursor notes = cursor__over(bytes.data, bytes.length); cursor__left(&notes);) {
		const uint64_t name_size = cursor__u32(&notes), size = cursor__u32(&notes);
		const uint32_t type = cursor__u32(&notes);
		const uint8_t *name = cursor__bytes(&notes, roundup(name_size, 4));
		const uint8_t *value = cursor__bytes(&notes, roundup(size, 4));
		struct build_id id = { .size = MIN(size, BUILD_ID_MAX_SIZE) };

		if (notes.overrun || type != NT_GNU_BUILD_ID || name_size != sizeof(ELF_NOTE_GNU) ||
		    memcmp(name, ELF_NOTE_GNU, name_size) != 0)
			continue;
		memcpy(id.bytes, value, id.size);
		return id;
	}
	return (struct build_id){};
}

struct build_id running_kernel__build_id(void)
{
	return read_build_id_note("/sys/kernel/notes");
}

struct build_id running_module__build_id(const char *name)
{
	if (name[0] != '[' || strchr(name, '/'))
		return (struct build_id){};

	AUTO_FREE char *path = xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id",
					 (int)strcspn(name + 1, "]"), name + 1);

	return read_build_id_note(path);
}

/* A line is "ext4 970752 1 - Live 0xffffffffc0a00000 (E)". */
void running_modules__read(struct intern_table *names, struct u64_vector *addresses)
{
	SCRATCH(text);

	error__delete(file__read("/proc/modules", MAX_MODULE_LIST_SIZE, &text));
	output__string(&text);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		const char *number = strstr(line, " 0x");
		const uint64_t address = number ? strtoull(number, NULL, 16) : 0;

		if (!address)
			continue;

		AUTO_FREE char *name = xasprintf("[%.*s]", (int)strcspn(line, " "), line);

		if (intern_table__add(names, name, strlen(name)) == addresses->count)
			vector__push(addresses, address);
	}
}

struct elf_file *running_kernel__vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct elf_file *file = NULL;

	if (header) {
		/* The section headers are the last thing in it. */
		const size_t size = header->e_shoff + header->e_shnum * header->e_shentsize;

		error__delete(elf_file__from_image(xmemdup(header, size), size, VDSO_NAME, &file));
	}
	return file;
}
