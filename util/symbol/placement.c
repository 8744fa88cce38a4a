#include "util/symbol/placement.h"

#include <fnmatch.h>
#include <sys/mman.h>

bool mmap_record__is_anonymous(const struct mmap_record *mmap)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
						"[stack", "[heap]",    "[anon:" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (text__after(mmap->path, prefixes[i]))
			return true;
	}
	return false;
}

/* A runtime writes through one view and runs another. A loader's views are private and fixed. */
static bool is_generated_in_file(const struct mmap_record *mmap)
{
	return mmap->protection & PROT_EXEC && !mmap->build_id.size &&
	       (mmap->flags & MAP_SHARED || mmap->protection & PROT_WRITE) &&
	       (text__after(mmap->path, "/memfd:") || text__after(mmap->path, "/dev/shm/") ||
		text__ends_with(mmap->path, " (deleted)"));
}

enum dso_kind mmap_record__kind(const struct mmap_record *mmap)
{
	if (mmap->mode == PERF_RECORD_MISC_KERNEL || mmap->mode == PERF_RECORD_MISC_GUEST_KERNEL) {
		const bool is_module =
			mmap->path[0] == '/' ||
			(mmap->path[0] == '[' && !text__after(mmap->path, "[kernel.") &&
			 !text__after(mmap->path, "[guest.kernel."));

		return is_module ? DSO_MODULE : DSO_KERNEL;
	}
	if (mmap_record__is_anonymous(mmap))
		return mmap->protection & PROT_EXEC ? DSO_JIT : DSO_MEMORY;
	if (is_generated_in_file(mmap))
		return DSO_JIT;
	if (strcmp(mmap->path, VDSO_NAME) == 0)
		return DSO_VDSO;
	return mmap->path[0] == '[' ? DSO_MEMORY : DSO_FILE;
}

bool mmap_record__is_jitdump(const struct mmap_record *mmap)
{
	return text__ends_with(mmap->path, ".dump") &&
	       fnmatch("jit-[0-9]*.dump", basename(mmap->path), 0) == 0;
}

struct dso_placement mmap_record__place(const struct mmap_record *mmap, enum dso_kind kind)
{
	struct dso_placement placement = {
		.start = mmap->start,
		.end = mmap->start + MIN(mmap->length, UINT64_MAX - mmap->start),
	};

	if (kind == DSO_VDSO || kind == DSO_MODULE)
		placement.bias = mmap->start;
	else if (kind == DSO_FILE || (kind == DSO_MEMORY && !mmap_record__is_anonymous(mmap)))
		placement.bias = mmap->start - mmap->file_offset;
	/* A recorder that may not see kernel addresses writes an empty range. */
	else if (kind == DSO_KERNEL && !placement.end)
		placement.end = UINT64_MAX;
	return placement;
}

char *module_short_name(const char *path)
{
	const char *base = basename(path);
	const char *extension = strstr(base, ".ko");
	char *name = extension && base[0] != '['
			     ? xasprintf("[%.*s]", (int)(extension - base), base)
			     : xstrdup(base);

	for (char *dash = name; extension && (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}
