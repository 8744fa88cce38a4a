#include "util/session/cgroup_table.h"

#include "util/base/text.h"

enum { CONTAINER_ID_LENGTH = 64, SHORT_ID_LENGTH = 12 };

void cgroup_table__deinit(struct cgroup_table *table)
{
	id_map__deinit(&table->path_by_id);
}

void cgroup_table__set(struct cgroup_table *table, uint64_t id, const struct name *path)
{
	id_map__set(&table->path_by_id, id, path->id);
}

void cgroup_table__remove(struct cgroup_table *table, uint64_t id)
{
	id_map__remove(&table->path_by_id, id);
}

const struct name *cgroup_table__path(const struct cgroup_table *table, struct names *names,
				      uint64_t id)
{
	const uint32_t known = id_map__get(&table->path_by_id, id);

	return known == ID_NONE ? names__add(names, "unknown") : names__get(names, known);
}

/* Every runtime names the group by 64 hexadecimal digits, alone or as in "crio-<id>.scope". */
static const char *find_container_id(const char *component)
{
	for (const char *word = component; *word; word += *word != '\0') {
		const size_t length = strcspn(word, "-:.");

		if (length == CONTAINER_ID_LENGTH && strspn(word, "0123456789abcdef") == length)
			return word;
		word += length;
	}
	return NULL;
}

static bool is_unit_with_processes(const char *component)
{
	static const char *const suffixes[] = { ".service", ".scope", ".socket", ".mount",
						".swap" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (text__ends_with(component, suffixes[i]))
			return true;
	}
	return false;
}

/* Of each kind the innermost counts, so that a container inside a container is told apart. */
const struct name *cgroup_path__container(const struct name *path, struct names *names)
{
	AUTO_FREE char *copy = xstrdup(path->raw);
	const char *id = NULL;
	const char *unit = NULL;
	const char *slice = NULL;

	for (char *rest = copy; rest;) {
		const char *component = strsep(&rest, "/");
		const char *found = find_container_id(component);

		if (found)
			id = found;
		else if (is_unit_with_processes(component))
			unit = component;
		else if (text__ends_with(component, ".slice"))
			slice = component;
	}
	if (id)
		return names__add_bytes(names, id, SHORT_ID_LENGTH);
	if (unit || slice)
		return names__add(names, unit ? unit : slice);
	return path;
}

bool cgroup_path__is_within(const char *path, const char *root)
{
	if (*path != '/')
		return strcmp(path, root) == 0;
	path += strspn(path, "/");
	root += strspn(root, "/");

	size_t length = strlen(root);

	while (length && root[length - 1] == '/')
		length--;
	if (strncmp(path, root, length) != 0)
		return false;
	return !length || path[length] == '/' || path[length] == '\0';
}
