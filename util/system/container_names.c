#include "util/system/container_names.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/system/container.h"
#include "util/system/users.h"

#include <glob.h>
#include <jansson.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 16 << 20, LONGEST_NAME = 1024 };

struct container_list {
	char *path;
	json_t *containers; /* or NULL */
};

struct search {
	struct container_names *names;
	const char *id;
	uid_t owner; /* whose files may tell, besides root's */
};

void container_names__deinit(struct container_names *names)
{
	vector__for_each (list, &names->lists) {
		free(list->path);
		json_decref(list->containers);
	}
	vector__deinit(&names->lists);
}

/* "" unless it is a regular file of the owner, of ours or of root's. */
static const char *read_text(const struct search *search, const char *path, struct output *text)
{
	AUTO_CLOSE int fd = -1;
	OWNED(error) error = file__open_regular(path, &fd);
	struct stat status;

	if (error || fstat(fd, &status) < 0 ||
	    (status.st_uid != search->owner && status.st_uid != geteuid() && status.st_uid != 0))
		return "";
	error = file__read_fd(fd, path, LARGEST_FILE, text);
	return error ? "" : output__string(text);
}

/* NULL if it cannot be read. jansson's getters accept that. */
static json_t *read_json(const struct search *search, const char *path)
{
	SCRATCH(text);

	return json_loads(read_text(search, path, &text), JSON_DECODE_INT_AS_REAL, NULL);
}

static const char *text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static char *copy_of(const char *name)
{
	return name && *name ? xstrdup(name) : NULL;
}

/* A pod's sandbox has no name of its own under containerd. CRI-O calls it POD. */
static char *kubernetes_name(const json_t *labels)
{
	const char *space = text_at(labels, "io.kubernetes.pod.namespace")
				    ?: text_at(labels, "io.kubernetes.cri.sandbox-namespace");
	const char *pod = text_at(labels, "io.kubernetes.pod.name")
				  ?: text_at(labels, "io.kubernetes.cri.sandbox-name");
	const char *container = text_at(labels, "io.kubernetes.container.name")
					?: text_at(labels, "io.kubernetes.cri.container-name");

	return space && pod ? xasprintf("%s/%s/%s", space, pod, container ?: "POD") : NULL;
}

static char *name_in_docker_config(const struct search *search, const char *path)
{
	json_auto_t *config = read_json(search, path);
	const char *name = text_at(config, "Name") ?: "";

	return kubernetes_name(json_object_get(json_object_get(config, "Config"), "Labels"))
		       ?: copy_of(name + (*name == '/'));
}

static char *name_in_bundle(const struct search *search, const char *path)
{
	json_auto_t *config = read_json(search, path);
	const json_t *annotations = json_object_get(config, "annotations");

	return kubernetes_name(annotations) ?: copy_of(text_at(annotations, "nerdctl/name"));
}

static const json_t *list_at(const struct search *search, const char *path)
{
	vector__for_each (list, &search->names->lists) {
		if (strcmp(list->path, path) == 0)
			return list->containers;
	}
	vector__push(&search->names->lists,
		     (struct container_list){ xstrdup(path), read_json(search, path) });
	return vector__last(&search->names->lists)->containers;
}

static char *name_in_list(const struct search *search, const char *path)
{
	const json_t *list = list_at(search, path);

	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *container = json_array_get(list, i);

		if (strcmp(text_at(container, "id") ?: "", search->id) == 0)
			return copy_of(json_string_value(
				json_array_get(json_object_get(container, "names"), 0)));
	}
	return NULL;
}

typedef char *name_reader(const struct search *search, const char *path);

/* Tries the files of a pattern. */
static PRINTF_LIKE(3) char *try_files(const struct search *search, name_reader *reader,
				      const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	AUTO_FREE char *inside = xvasprintf(format, arguments);
	AUTO_FREE char *pattern = xasprintf("%s%s", search->names->root ?: "", inside);
	CLEANUP(globfree) glob_t files = {};
	char *name = NULL;

	va_end(arguments);
	glob(pattern, GLOB_BRACE, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc && !name; i++)
		name = reader(search, files.gl_pathv[i]);
	return name;
}

static char *try_docker(const struct search *search, const char *data_root)
{
	return data_root ? try_files(search, name_in_docker_config,
				     "%s/containers/%s/config.v2.json", data_root, search->id)
			 : NULL;
}

static char *try_containerd(const struct search *search, const char *state)
{
	return try_files(search, name_in_bundle,
			 "%s/io.containerd.runtime.v2.task/*/%s/config.json", state, search->id);
}

/* podman and CRI-O share the layout of containers-storage(5). */
static char *try_storage(const struct search *search, const char *storage)
{
	return try_files(search, name_in_bundle, "%s/*-containers/%s/userdata/config.json", storage,
			 search->id)
		       ?: try_files(search, name_in_list,
				    "%s/*-containers/{,volatile-}containers.json", storage);
}

static char *try_moved_docker(const struct search *search, const char *settings_path)
{
	json_auto_t *settings = read_json(search, settings_path);

	return try_docker(search, text_at(settings, "data-root"));
}

static char *try_moved_storage(const struct search *search, const char *settings_path)
{
	CLEANUP(text_list__deinit) struct text_list lines = {};
	SCRATCH(text);

	text_list__split(&lines, read_text(search, settings_path, &text), "\n");
	vector__for_each (line, &lines) {
		CLEANUP(text_list__deinit) struct text_list words = {};

		text_list__split(&words, *line, "=\"");
		if (words.count >= 2 && strcmp(words.items[0], "graphroot") == 0)
			return try_storage(search, words.items[1]);
	}
	return NULL;
}

static char *find_roots(const struct search *search)
{
	return try_docker(search, "/var/{lib/docker,snap/docker/common/var-lib-docker}")
		       ?: try_files(search, try_moved_docker, "/etc/docker/daemon.json")
		       ?: try_containerd(search, "{/run,/run/k3s,/run/k0s,"
						 "/var/snap/microk8s/common/run}/containerd")
		       ?: try_storage(search, "/{run,var/lib}/containers/storage")
		       ?: try_files(search, try_moved_storage, "/etc/containers/storage.conf");
}

static char *find_rootless(const struct search *search)
{
	AUTO_FREE char *home = users__home(search->owner);

	if (!home)
		return NULL;

	AUTO_FREE char *docker = xasprintf("%s/.local/share/docker", home);
	AUTO_FREE char *storage = xasprintf("%s/.local/share/containers/storage", home);

	return try_docker(search, docker) ?: try_storage(search, storage)
		?: try_files(search, try_moved_docker, "%s/.config/docker/daemon.json", home)
		?: try_files(search, try_moved_storage, "%s/.config/containers/storage.conf", home);
}

/* A rootless runtime keeps its containers below its user's slice. */
char *container_names__find(struct container_names *names, const char *cgroup_path)
{
	CLEANUP(container__deinit) struct container container;
	const char *user = text__after(cgroup_path, "/user.slice/user-");

	container__init(&container, cgroup_path);
	if (!container.id[0])
		return NULL;

	const struct search search = { names, container.id, user ? strtoul(user, NULL, 10) : 0 };
	char *name = (user ? find_rootless(&search) : NULL) ?: find_roots(&search);

	if (name)
		name[strnlen(name, LONGEST_NAME)] = '\0';
	return name;
}
