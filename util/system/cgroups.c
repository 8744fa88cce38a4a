#include "util/system/cgroups.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/system/container.h"
#include "util/system/container_names.h"
#include "util/system/mounts.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

void cgroup_list__deinit(struct cgroup_list *list)
{
	vector__for_each (entry, list)
		free(entry->path);
	vector__deinit(list);
}

bool cgroup_hierarchy__find(struct cgroup_hierarchy *hierarchy, const char *controller,
			    const char *mounts)
{
	char *version_1 = mounts__find(mounts, "cgroup", controller);

	*hierarchy = (struct cgroup_hierarchy){ version_1 ?: mounts__find(mounts, "cgroup2", NULL),
						!version_1, controller };
	return hierarchy->mount_point;
}

struct error *cgroup_hierarchy__init(struct cgroup_hierarchy *hierarchy, const char *mounts)
{
	if (!cgroup_hierarchy__find(hierarchy, "perf_event", mounts))
		return error__hint(error__new("no cgroup hierarchy for perf events is mounted"),
				   "as root, run 'mount -t cgroup2 none /sys/fs/cgroup'");
	return NULL;
}

void cgroup_hierarchy__deinit(struct cgroup_hierarchy *hierarchy)
{
	free(STEAL(hierarchy->mount_point));
}

char *cgroup_hierarchy__path(const struct cgroup_hierarchy *hierarchy, const char *name)
{
	CLEANUP(text_list__deinit) struct text_list parts = {};
	SCRATCH(path);
	const char *inside = text__after(name, hierarchy->mount_point);

	text_list__split(&parts, inside && (!*inside || *inside == '/') ? inside : name, "/");
	vector__for_each (part, &parts) {
		if (strcmp(*part, ".") != 0)
			output__printf(&path, "/%s", *part);
	}
	return xstrdup(path.length ? output__string(&path) : "/");
}

/* Appends the topmost cgroups of the containers that are meant, and the one with that number. */
static void find_meant(const struct cgroup_list *all, const char *typed, struct text_list *paths)
{
	CLEANUP(container_names__deinit) struct container_names names = {};

	vector__for_each (cgroup, all) {
		CLEANUP(container__deinit) struct container container;
		AUTO_FREE char *number = xasprintf("%" PRIu64, cgroup->id);

		container__init(&container, cgroup->path);

		const bool is_top = !cgroup->path[container.root_length] && !container.is_monitor;
		AUTO_FREE char *name = is_top ? container_names__find(&names, cgroup->path) : NULL;

		if ((is_top && container__is_meant(typed, cgroup->path, name ?: container.name)) ||
		    text__is_elided_as(cgroup->path, typed) || strcmp(number, typed) == 0)
			vector__push(paths, xstrdup(cgroup->path));
	}
}

static struct error *open_path(const struct cgroup_hierarchy *hierarchy, const char *path,
			       const char *name, int *fd)
{
	AUTO_FREE char *directory = xasprintf("%s%s", hierarchy->mount_point, path);

	*fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return *fd < 0 ? error__errno(errno, "cannot open cgroup '%s'", name) : NULL;
}

struct error *cgroup_hierarchy__open(const struct cgroup_hierarchy *hierarchy, const char *name,
				     int *fd)
{
	AUTO_FREE char *path = cgroup_hierarchy__path(hierarchy, name);
	OWNED(error) error = open_path(hierarchy, path, name, fd);
	CLEANUP(cgroup_list__deinit) struct cgroup_list all = {};
	CLEANUP(text_list__deinit) struct text_list meant = {};

	if (!error || (error->code != ENOENT && error->code != ENOTDIR))
		return STEAL(error);
	if (path[1])
		error__delete(cgroup_hierarchy__walk(hierarchy, &all));
	find_meant(&all, name, &meant);
	if (meant.count == 1)
		return open_path(hierarchy, meant.items[0], name, fd);
	if (meant.count)
		return error__hint(error__new("'%s' stands for %zu cgroups", name, meant.count),
				   "name one, such as '%s' or '%s'", meant.items[0],
				   meant.items[1]);
	return error__hint(
		error__new("there is no cgroup '%s'", name),
		"nor a container of that name or id; perf events follow the cgroups below '%s'",
		hierarchy->mount_point);
}

/* On a 64-bit kernel a cgroup's id is the inode number of its directory. */
struct error *cgroup_hierarchy__id(const struct cgroup_hierarchy *hierarchy, const char *name,
				   uint64_t *id)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	TRY(cgroup_hierarchy__open(hierarchy, name, &fd));
	if (fstat(fd, &status) < 0)
		return error__errno(errno, "cannot identify cgroup '%s'", name);
	*id = status.st_ino;
	return NULL;
}

static void add_children(const char *mount_point, const char *parent, struct cgroup_list *list)
{
	AUTO_FREE char *path = xasprintf("%s%s", mount_point, parent);
	DIR *directory = opendir(path);

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (entry->d_type != DT_DIR || strcmp(entry->d_name, ".") == 0 ||
		    strcmp(entry->d_name, "..") == 0)
			continue;

		char *child = xasprintf("%s/%s", parent[1] ? parent : "", entry->d_name);

		vector__push(list, (struct cgroup_entry){ entry->d_ino, child });
	}
	closedir(directory);
}

struct error *cgroup_hierarchy__walk(const struct cgroup_hierarchy *hierarchy,
				     struct cgroup_list *list)
{
	const size_t root = list->count;
	uint64_t id = 0;

	TRY(cgroup_hierarchy__id(hierarchy, "/", &id));
	vector__push(list, (struct cgroup_entry){ id, xstrdup("/") });
	for (size_t i = root; i < list->count; i++)
		add_children(hierarchy->mount_point, list->items[i].path, list);
	return NULL;
}

/* Each line is "number:controllers:path", and that of v2 has no controllers. */
char *cgroup_hierarchy__path_of_thread(const struct cgroup_hierarchy *hierarchy, pid_t tid)
{
	AUTO_FREE char *text = file__read_value("/proc/%d/cgroup", tid);

	for (char *rest = text; rest;) {
		CLEANUP(text_list__deinit) struct text_list controllers = {};
		char *line = strsep(&rest, "\n");

		strsep(&line, ":");

		const char *names = strsep(&line, ":");

		if (!line)
			continue;
		text_list__split(&controllers, names, ",");
		if (hierarchy->is_v2 ? !*names
				     : text_list__has(&controllers, hierarchy->controller))
			return xstrdup(line);
	}
	return NULL;
}
