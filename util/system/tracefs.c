#include "util/system/tracefs.h"

#include "util/base/file.h"
#include "util/system/directory.h"
#include "util/system/mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mount.h>

#define USUAL_PLACE "/sys/kernel/tracing"

char *tracefs__opening_command(void)
{
	AUTO_FREE char *directory = mounts__find(NULL, "tracefs", NULL);

	return directory ? xasprintf("mount -o remount,gid=%u,mode=750 %s", getegid(), directory)
			 : xasprintf("mount -t tracefs -o gid=%u,mode=750 none " USUAL_PLACE,
				     getegid());
}

static struct error *unreadable(int code, const char *directory)
{
	struct error *error = error__errno(code, "cannot read tracefs at '%s'", directory);
	AUTO_FREE char *command = tracefs__opening_command();

	if (code != EACCES && code != EPERM)
		return error;
	return error__hint(error, "run as root, or open it to your group: 'sudo %s'", command);
}

static struct error *mount_tracefs(char **directory)
{
	if (mount("tracefs", USUAL_PLACE, "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0) {
		*directory = xstrdup(USUAL_PLACE);
		return NULL;
	}
	if (errno == ENODEV || errno == ENOENT)
		return error__hint(error__new("this kernel has no tracefs, and so no tracepoints"),
				   "they need a kernel built with CONFIG_EVENT_TRACING");
	return error__hint(error__errno(errno, "tracefs is not mounted, and mounting it failed"),
			   "as root, run 'mount -t tracefs none " USUAL_PLACE
			   "'; a container needs it passed in");
}

struct error *tracefs__find(char **directory)
{
	AUTO_FREE char *found = mounts__find(NULL, "tracefs", NULL);
	AUTO_FREE char *debugfs = found ? NULL : mounts__find(NULL, "debugfs", NULL);

	if (!found) {
		struct error *error = mount_tracefs(&found);

		if (error && !debugfs)
			return error;
		if (error)
			found = xasprintf("%s/tracing", debugfs);
		error__delete(error);
	}

	AUTO_FREE char *events = xasprintf("%s/events", found);
	AUTO_CLOSE const int fd = open(events, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return unreadable(errno, found);
	*directory = STEAL(found);
	return NULL;
}

static bool is_tracepoint(const char *directory, const char *subsystem, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/events/%s/%s/id", directory, subsystem, name);

	return access(path, F_OK) == 0;
}

static void match_in_subsystem(const char *directory, const char *subsystem, const char *pattern,
			       struct text_list *tracepoints)
{
	CLEANUP(text_list__deinit) struct text_list names = {};

	directory__list(&names, "%s/events/%s", directory, subsystem);
	vector__for_each (name, &names) {
		if (fnmatch(pattern, *name, FNM_CASEFOLD) == 0 &&
		    is_tracepoint(directory, subsystem, *name))
			vector__push(tracepoints, xasprintf("%s:%s", subsystem, *name));
	}
}

void tracefs__match(const char *directory, const char *subsystem, const char *name,
		    struct text_list *tracepoints)
{
	CLEANUP(text_list__deinit) struct text_list subsystems = {};

	if (is_tracepoint(directory, subsystem, name)) {
		vector__push(tracepoints, xasprintf("%s:%s", subsystem, name));
		return;
	}
	directory__list(&subsystems, "%s/events", directory);
	vector__for_each (candidate, &subsystems) {
		if (fnmatch(subsystem, *candidate, FNM_CASEFOLD) == 0)
			match_in_subsystem(directory, *candidate, name, tracepoints);
	}
}

struct error *tracefs__id(const char *directory, const char *tracepoint, uint64_t *id)
{
	const int length = strcspn(tracepoint, ":");
	const char *name = tracepoint + length + (tracepoint[length] != '\0');
	AUTO_FREE char *text =
		file__read_value("%s/events/%.*s/%s/id", directory, length, tracepoint, name);

	if (!text && errno == ENOENT)
		return error__new("there is no tracepoint '%s'", tracepoint);
	return text ? text__to_u64(text, id) : unreadable(errno, directory);
}
