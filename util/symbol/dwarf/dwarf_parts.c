#include "util/symbol/dwarf/dwarf_parts.h"

#include "util/symbol/dwarf/dwarf_package.h"
#include "util/symbol/elf/debug_search.h"
#include "util/symbol/safe_open.h"

#include <dwarf.h>
#include <inttypes.h>

#define COMMON_LINK ".gnu_debugaltlink"
#define PACKAGE_IN_CACHE "units.dwp"

/* The link is a path, which may be relative to the file that holds it, and then a build-id. */
static char *read_common_link(const struct elf_file *file, const char *path, struct build_id *id)
{
	struct cursor link = elf_file__section_bytes(file, COMMON_LINK, NULL);
	const char *name = cursor__string(&link);

	if (link.overrun)
		return NULL;
	*id = (struct build_id){ .size = MIN(cursor__left(&link), BUILD_ID_MAX_SIZE) };
	memcpy(id->bytes, link.at, id->size);
	return xasprintf("%.*s%s", *name == '/' ? 0 : (int)(basename(path) - path), path, name);
}

void dwarf_parts__attach_common(struct dwarf_file *dwarf, const struct elf_file *file,
				struct dso_table *dsos)
{
	struct build_id id;
	AUTO_FREE char *path = read_common_link(file, file->path, &id);

	if (!path)
		return;

	OWNED(elf_file) common = dso_table__open_by_build_id(dsos, &id, path);

	dwarf->common = common ? dwarf_file__open(common) : NULL;
	if (!dwarf->common) {
		dwarf->missing_part = STEAL(path);
		return;
	}
	dwarf_setalt(dwarf->dwarf, dwarf->common->dwarf);
}

/* Split units keep their addresses in this section, so a file without it need not be parsed. */
static bool may_have_split_units(const struct elf_file *file)
{
	return elf_file__section(file, ".debug_addr", NULL);
}

static struct dwarf_package *open_package_of(const char *path)
{
	AUTO_FREE char *beside = xasprintf("%s.dwp", path);

	return dwarf_package__open(open_in_root(OWN_ROOT, beside, true), beside);
}

/* The one in the cache is of the time of the recording, while the other may have been rebuilt. */
void dwarf_parts__attach_package(struct dwarf_file *dwarf, const struct elf_file *file,
				 const char *binary_path)
{
	if (!may_have_split_units(file))
		return;
	dwarf->package =
		dwarf_package__open(cache__open_part(&file->build_id, PACKAGE_IN_CACHE), PACKAGE_IN_CACHE)
			?: open_package_of(binary_path) ?: open_package_of(file->path);
}

struct split_unit {
	uint64_t id;
	Dwarf_Attribute name;
	char *path; /* where the compiler wrote it */
	char name_in_cache[sizeof("0123456789abcdef.dwo")];
};

static void split_unit__deinit(struct split_unit *split)
{
	free(split->path);
}

/* False if the unit is not the skeleton of a split one. */
static bool split_unit__init(struct split_unit *split, Dwarf_Die *unit)
{
	Dwarf_Attribute found;
	uint8_t type;

	if (dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, &split->id, NULL, NULL) != 0 ||
	    type != DW_UT_skeleton)
		return false;

	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &found));
	const char *name =
		dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &split->name)
					 ?: dwarf_attr(unit, DW_AT_GNU_dwo_name, &split->name));

	split->path = !name			   ? xstrdup("")
		      : *name == '/' || !directory ? xstrdup(name)
						   : xasprintf("%s/%s", directory, name);
	snprintf(split->name_in_cache, sizeof(split->name_in_cache), "%016" PRIx64 ".dwo",
		 split->id);
	return true;
}

/* Takes over the handle, which may be NULL. */
static bool holds_unit(Dwarf *dwarf, uint64_t id)
{
	bool found = false;
	uint8_t type;
	uint64_t other;

	for (Dwarf_CU *unit = NULL;
	     dwarf && !found && dwarf_get_units(dwarf, unit, &unit, NULL, &type, NULL, NULL) == 0;)
		found = type == DW_UT_split_compile &&
			dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &other, NULL, NULL) == 0 &&
			other == id;
	dwarf_end(dwarf);
	return found;
}

/*
 * libdw cannot be handed a split unit's file: it opens the name in the skeleton, and only once. So
 * for that moment, the name in our image is that of a descriptor which we have checked.
 */
static bool link_split_unit(const struct dwarf_file *dwarf, struct split_unit *split, int fd,
			    Dwarf_Die *unit, Dwarf_Die *contents)
{
	char *name = (char *)dwarf_formstring(&split->name);
	char path[32], displaced[sizeof(path)];
	const size_t size = snprintf(path, sizeof(path), "/proc/self/fd/%d", fd) + 1;

	if (fd < 0 || !holds_unit(dwarf_begin(fd, DWARF_C_READ), split->id))
		return false;

	/* A name that lies among the attributes, or in a common file, has to serve as it is. */
	const bool is_replaced = split->name.form != DW_FORM_string &&
				 (uintptr_t)name - (uintptr_t)dwarf->image < dwarf->image_size;

	if (is_replaced) {
		memcpy(displaced, name, size);
		memcpy(name, path, size);
	}

	const int failed = dwarf_cu_info(unit->cu, NULL, NULL, NULL, contents, NULL, NULL, NULL);

	if (is_replaced)
		memcpy(name, displaced, size);
	return !failed && contents->addr;
}

bool dwarf_parts__unit_contents(struct dwarf_file *dwarf, Dwarf_Die *unit, Dwarf_Die *contents)
{
	CLEANUP(split_unit__deinit) struct split_unit split = {};

	*contents = *unit;
	if (!split_unit__init(&split, unit))
		return true;

	AUTO_CLOSE const int packed =
		dwarf->package ? dwarf_package__extract(dwarf->package, split.id) : -1;

	if (link_split_unit(dwarf, &split, packed, unit, contents))
		return true;

	AUTO_CLOSE const int at_path = open_in_root(OWN_ROOT, split.path, true);

	if (link_split_unit(dwarf, &split, at_path, unit, contents))
		return true;

	AUTO_CLOSE const int cached = cache__open_part(&dwarf->build_id, split.name_in_cache);

	if (link_split_unit(dwarf, &split, cached, unit, contents))
		return true;
	if (!dwarf->missing_part)
		dwarf->missing_part = STEAL(split.path);
	return false;
}

static struct error *cache_common(const struct elf_file *file, int root, const char *path,
				  uint64_t *allowance)
{
	struct build_id id;
	AUTO_FREE char *linked = read_common_link(file, path, &id);

	if (!linked || !id.size || cache__touch(&id, CACHE_DEBUG))
		return NULL;

	OWNED(elf_file) common = debug_search__by_build_id(root, "", &id, linked);

	if (!common || (root == OWN_ROOT && elf_file__is_installed_debug_file(common)) ||
	    !cache__spend(allowance, common->size))
		return NULL;
	return cache__add_file(common, CACHE_DEBUG, linked);
}

static struct error *cache_split_unit(const struct elf_file *file, Dwarf_Die *unit, int root,
				      uint64_t *allowance)
{
	CLEANUP(split_unit__deinit) struct split_unit split = {};
	OWNED(elf_file) part = NULL;

	if (!unit->addr || !split_unit__init(&split, unit))
		return NULL;

	AUTO_CLOSE const int cached = cache__open_part(&file->build_id, split.name_in_cache);

	if (cached < 0)
		part = elf_file__if_valid(open_in_root(root, split.path, true), split.path);
	if (!part || !holds_unit(dwarf_begin_elf(part->elf, DWARF_C_READ, NULL), split.id) ||
	    !cache__spend(allowance, part->size))
		return NULL;
	return cache__add_part(&file->build_id, split.name_in_cache, part, cursor__over(NULL, 0),
			       split.path);
}

static struct error *cache_package(const struct elf_file *file, int root, const char *path,
				   uint64_t *allowance)
{
	AUTO_FREE char *beside = xasprintf("%s.dwp", path);
	AUTO_CLOSE const int cached = cache__open_part(&file->build_id, PACKAGE_IN_CACHE);
	OWNED(elf_file) package =
		cached < 0 ? elf_file__if_valid(open_in_root(root, beside, true), beside) : NULL;

	if (!package || !elf_file__section(package, ".debug_cu_index", NULL) ||
	    !cache__spend(allowance, package->size))
		return NULL;
	return cache__add_part(&file->build_id, PACKAGE_IN_CACHE, package, cursor__over(NULL, 0),
			       beside);
}

bool dwarf_parts__may_exist(const struct elf_file *file)
{
	return may_have_split_units(file) || elf_file__section(file, COMMON_LINK, NULL);
}

struct error *dwarf_parts__cache(const struct build_id *id, enum cache_item item, int root,
				 const char *path, uint64_t *allowance)
{
	/* The original is another user's, who could cut it short while it is mapped. */
	OWNED(elf_file) file = cache__open(id, item);

	if (!file)
		return NULL;
	TRY(cache_common(file, root, path, allowance));
	TRY(may_have_split_units(file) ? cache_package(file, root, path, allowance) : NULL);

	OWNED(dwarf_file) dwarf = may_have_split_units(file) ? dwarf_file__open(file) : NULL;
	Dwarf_Die die;

	for (Dwarf_CU *unit = NULL;
	     dwarf && dwarf_get_units(dwarf->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
		TRY(cache_split_unit(file, &die, root, allowance));
	return NULL;
}
