#include "util/system/container.h"

#include "util/base/alloc.h"
#include "util/base/text.h"

#include <ctype.h>
#include <strings.h>

#define DIGITS "0123456789"

enum { SHORT_ID_LENGTH = 12, SHORTEST_TYPED_ID = 4 };

/* A step of a path. */
struct step {
	const char *name, *parent;
	bool is_below_slurm;
};

/* Docker, podman, containerd and CRI-O put it alone, or as in "crio-ID.scope". */
static const char *find_id(const char *name)
{
	for (const char *word = name; *word; word += *word != '\0') {
		const size_t length = strcspn(word, "-:.");

		if (length == CONTAINER_ID_LENGTH && strspn(word, DIGITS "abcdef") == length)
			return word;
		word += length;
	}
	return NULL;
}

/* What stands between the two, without systemd's escapes; to be freed. NULL if they do not fit. */
static char *between(const char *name, const char *prefix, const char *suffix)
{
	const char *rest = text__after(name, prefix);

	if (!rest || !text__ends_with(rest, suffix) || strlen(rest) == strlen(suffix))
		return NULL;

	char *inner = xstrndup(rest, strlen(rest) - strlen(suffix)), *to = inner;

	for (const char *from = inner; *from; from++) {
		const bool is_escape = text__after(from, "\\x") && isxdigit((uint8_t)from[2]) &&
				       isxdigit((uint8_t)from[3]);

		*to++ = is_escape ? (char)strtoul((char[]){ from[2], from[3], 0 }, NULL, 16)
				  : *from;
		from += is_escape ? strlen("xNN") : 0;
	}
	*to = '\0';
	return inner;
}

/* libvirt calls a machine DRIVER-NUMBER-NAME. Takes over a text, or NULL. */
static char *without_driver(char *machine)
{
	const char *number =
		machine ? text__after(machine, "qemu-") ?: text__after(machine, "lxc-") : NULL;
	const char *end = number ? number + strspn(number, DIGITS) : NULL;

	if (end != number && end[0] == '-' && end[1])
		memmove(machine, end + 1, strlen(end + 1) + 1);
	return machine;
}

static char *machine_name(struct step step)
{
	const bool is_machine = strcmp(step.parent, "machine.slice") == 0;

	return between(step.name, "systemd-nspawn@", ".service")
		       ?: without_driver(between(step.name, "machine-", ".scope")
						 ?: between(step.name, "", ".libvirt-qemu")
						 ?: between(step.name, "", ".libvirt-lxc"))
		       ?: (is_machine ? between(step.name, "", ".scope") : NULL);
}

static char *lxc_name(struct step step)
{
	if (text__has_word("lxc lxc.payload lxc.monitor", step.parent))
		return xstrdup(step.name);
	return between(step.name, "lxc.payload.", "") ?: between(step.name, "lxc.monitor.", "");
}

/* Recent versions name a job's directory by a unique id, in place of job_NUMBER. */
static char *slurm_job(struct step step)
{
	const bool is_job = text__ends_with(step.parent, "slurmstepd.scope")
				    ? !text__has_word("system slurmd", step.name)
				    : step.is_below_slurm && text__after(step.name, "job_");

	return is_job ? xstrdup(step.name) : NULL;
}

/* A deeper step wins unless it is of a lower rank, so a container within one is told apart. */
enum rank { RANK_NONE, RANK_SLICE, RANK_UNIT, RANK_CONTAINER };

static enum rank name_step(struct step step, struct container *found)
{
	const char *id = find_id(step.name), *suffix = strrchr(step.name, '.') ?: "";

	found->is_monitor = strstr(step.name, "-conmon-") ||
			    text__after(step.name, "lxc.monitor") ||
			    strcmp(step.parent, "lxc.monitor") == 0;
	if (id)
		memcpy(found->id, id, CONTAINER_ID_LENGTH);
	found->name = id ? xstrndup(id, SHORT_ID_LENGTH)
			 : lxc_name(step) ?: machine_name(step) ?: slurm_job(step);
	if (found->name)
		return RANK_CONTAINER;
	if (!text__has_word(".service .scope .socket .mount .swap .slice", suffix))
		return RANK_NONE;
	found->name = xstrdup(step.name);
	return strcmp(suffix, ".slice") == 0 ? RANK_SLICE : RANK_UNIT;
}

void container__init(struct container *container, const char *cgroup_path)
{
	AUTO_FREE char *copy = xstrdup(cgroup_path);
	struct step step = { "", "" };
	enum rank best = RANK_SLICE;

	*container = (struct container){ xstrdup(cgroup_path), .root_length = strlen(cgroup_path) };
	for (char *rest = copy; rest;) {
		struct container found = {};

		step.parent = step.name;
		step.is_below_slurm |= strstr(step.parent, "slurm") != NULL;
		step.name = strsep(&rest, "/");
		found.root_length = step.name + strlen(step.name) - copy;

		const enum rank rank = *step.name ? name_step(step, &found) : RANK_NONE;

		container__deinit(rank >= best ? container : &found);
		if (rank >= best) {
			*container = found;
			best = rank;
		}
	}
}

void container__deinit(struct container *container)
{
	free(STEAL(container->name));
}

bool text__is_elided_as(const char *text, const char *typed)
{
	const char *gap = strstr(typed, "…") ?: strstr(typed, "...");
	const size_t head = gap ? (size_t)(gap - typed) : 0;

	/* Both take three bytes. */
	return gap && strncmp(text, typed, head) == 0 && text__ends_with(text + head, gap + 3);
}

bool container__is_meant(const char *typed, const char *cgroup_path, const char *name)
{
	CLEANUP(container__deinit) struct container container = {};
	const char *rest = text__after(name, typed);
	const char *scheme = strstr(typed, "://"); /* as kubectl prints an id */
	const char *id = scheme ? scheme + strlen("://") : typed;

	if ((rest && (!*rest || (*rest == '/' && *name != '/'))) || text__is_elided_as(name, typed))
		return true;
	container__init(&container, cgroup_path);
	return strlen(id) >= SHORTEST_TYPED_ID && strncasecmp(container.id, id, strlen(id)) == 0;
}

static bool is_within(const char *path, const char *root)
{
	path += strspn(path, "/");
	root += strspn(root, "/");

	size_t length = strlen(root);

	while (length && root[length - 1] == '/')
		length--;
	if (strncmp(path, root, length) != 0)
		return false;
	return !length || path[length] == '/' || path[length] == '\0';
}

bool cgroup_path__is_within(const char *path, const char *root)
{
	static const char *const mount_points[] = { "/sys/fs/cgroup/unified",
						    "/sys/fs/cgroup/perf_event", "/sys/fs/cgroup" };

	if (*path != '/')
		return strcmp(path, root) == 0;
	for (size_t i = 0; i < ARRAY_SIZE(mount_points); i++) {
		const char *rest = text__after(root, mount_points[i]);

		if (rest && (!*rest || *rest == '/'))
			return is_within(path, rest);
	}
	return is_within(path, root);
}
