#include "util/symbol/elf/debug_search.h"

#include "util/base/text.h"
#include "util/symbol/build_id_text.h"
#include "util/symbol/safe_open.h"

#include <zlib.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

struct debug_link {
	const char *name; /* NULL if there is none */
	uint32_t checksum;
};

bool elf_file__has_dwarf(const struct elf_file *file)
{
	return elf_file__section(file, ".debug_info", NULL) ||
	       elf_file__section(file, ".zdebug_info", NULL);
}

bool elf_file__is_installed_debug_file(const struct elf_file *file)
{
	return text__after(file->path, DEBUG_DIRECTORY "/");
}

static struct debug_link read_link(const struct elf_file *binary)
{
	struct cursor section = elf_file__section_bytes(binary, ".gnu_debuglink", NULL);
	struct debug_link link = { .name = cursor__string(&section) };

	cursor__bytes(&section, 3 - strlen(link.name) % 4);
	link.checksum = cursor__u32(&section);
	return section.overrun ? (struct debug_link){} : link;
}

static uint32_t checksum_of(const struct elf_file *file)
{
	uint8_t block[64 * 1024];
	uint32_t sum = 0;

	for (size_t at = 0, got; (got = elf_file__read(file, at, block, sizeof(block))); at += got)
		sum = crc32(sum, block, got);
	return sum;
}

static void list_candidates(const struct debug_search *search, const char *link,
			    struct text_list *paths)
{
	const char *path = search->path;
	char text[BUILD_ID_TEXT_SIZE];

	if (search->id->size) {
		build_id__format(search->id, text);
		vector__push(paths,
			     xasprintf(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", text, text + 2));
	}
	if (path && link) {
		const int length = (int)(basename(path) - path);

		vector__push(paths, xasprintf("%.*s%s", length, path, link));
		vector__push(paths, xasprintf("%.*s.debug/%s", length, path, link));
		vector__push(paths, xasprintf(DEBUG_DIRECTORY "%.*s%s", length, path, link));
	}
	if (path && search->id->size) {
		vector__push(paths, xasprintf(DEBUG_DIRECTORY "%s.debug", path));
		vector__push(paths, xasprintf(DEBUG_DIRECTORY "%s", path));
	}
}

struct elf_file *debug_search__run(const struct debug_search *search)
{
	const struct debug_link link =
		search->binary ? read_link(search->binary) : (struct debug_link){};
	CLEANUP(text_list__deinit) struct text_list candidates = {};

	list_candidates(search, link.name, &candidates);
	vector__for_each (candidate, &candidates) {
		/* A link often has the binary's own name. */
		if (search->path && strcmp(*candidate, search->path) == 0)
			continue;

		AUTO_FREE char *path = xasprintf("%s%s", search->prefix, *candidate);
		OWNED(elf_file) file = elf_file__with_build_id(
			open_in_root(search->root, path, true), path, search->id);

		if (file && (search->id->size || checksum_of(file) == link.checksum))
			return STEAL(file);
	}
	return NULL;
}

struct elf_file *debug_search__by_build_id(int root, const char *prefix, const struct build_id *id,
					   const char *path)
{
	const struct debug_search search = { .root = root, .prefix = prefix, .id = id };
	struct elf_file *file = debug_search__run(&search);

	if (file || !path)
		return file;

	AUTO_FREE char *whole = xasprintf("%s%s", prefix, path);

	return elf_file__with_build_id(open_in_root(root, whole, true), whole, id);
}
