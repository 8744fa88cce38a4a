#include "util/probe/markers.h"

#include <fnmatch.h>

enum { MARKER_NOTE = 3 };

void program__find_markers(const struct program *program, const char *provider, const char *name,
			   struct markers *found)
{
	const bool is_wide = program->file->header.e_ident[EI_CLASS] == ELFCLASS64;
	struct cursor notes = elf_file__section_bytes(program->file, ".note.stapsdt", NULL);
	uint64_t base = 0;

	elf_file__section_bytes(program->file, ".stapsdt.base", &base);
	while (cursor__left(&notes)) {
		const uint64_t owner_size = cursor__u32(&notes), size = cursor__u32(&notes);
		const uint32_t type = cursor__u32(&notes);
		uint64_t addresses[3]; /* of the place, of the base, and of the semaphore */
		struct marker marker;

		cursor__bytes(&notes, roundup(owner_size, 4));

		struct cursor note =
			cursor__slice(&notes, MIN(roundup(size, 4), cursor__left(&notes)));

		for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
			addresses[i] = is_wide ? cursor__u64(&note) : cursor__u32(&note);

		/* A prelinker moves the file, and leaves its notes as they are. */
		const uint64_t shift = base ? base - addresses[1] : 0;

		marker.provider = cursor__string(&note);
		marker.name = cursor__string(&note);
		marker.arguments = cursor__string(&note);
		marker.offset = program__offset(program, addresses[0] + shift);
		marker.semaphore =
			addresses[2] ? program__offset(program, addresses[2] + shift) : 0;
		if (type == MARKER_NOTE && !note.overrun && marker.offset &&
		    !fnmatch(provider, marker.provider, 0) && !fnmatch(name, marker.name, 0))
			vector__push(found, marker);
	}
}

struct error *program__require_markers(const struct program *program, const char *provider,
				       const char *name, struct markers *found)
{
	program__find_markers(program, provider, name, found);
	return found->count ? NULL
			    : error__hint(error__new("'%s' has no marker '%s:%s'", program->path,
						     provider, name),
					  "'perf list usdt:%s' lists them", program->path);
}
