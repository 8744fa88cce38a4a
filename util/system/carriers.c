#include "util/system/carriers.h"

#include "util/base/file.h"
#include "util/base/id_map.h"
#include "util/base/text.h"
#include "util/system/directory.h"

#include <limits.h>
#include <sys/stat.h>

/* An end of a pipe or a terminal. Both have the same number for their channel. */
struct end {
	uint32_t pid;
	uint64_t channel;
	bool is_receiver;
};

DEFINE_VECTOR(ends, struct end);

static void add_end(struct ends *ends, uint32_t pid, uint32_t fd)
{
	AUTO_FREE char *link = xasprintf("/proc/%u/fd/%u", pid, fd);
	char target[PATH_MAX] = "";
	struct stat mode, file;

	if (readlink(link, target, sizeof(target) - 1) < 0 || lstat(link, &mode))
		return;
	if (text__ends_with(target, "/ptmx")) {
		AUTO_FREE char *info = file__read_value("/proc/%u/fdinfo/%u", pid, fd);
		const char *index = info ? strstr(info, "tty-index:") : NULL;

		if (index)
			vector__push(ends,
				     (struct end){
					     pid, ~strtoull(index + strlen("tty-index:"), NULL, 10),
					     true });
	} else if (text__after(target, "/dev/pts/")) {
		vector__push(ends, (struct end){ pid, ~strtoull(target + strlen("/dev/pts/"), NULL,
								10) });
	} else if (text__after(target, "pipe:") && !stat(link, &file) &&
		   (mode.st_mode & S_IRUSR || fd <= STDERR_FILENO || pid == (uint32_t)getpid())) {
		vector__push(ends, (struct end){ pid, file.st_ino, mode.st_mode & S_IRUSR });
	}
}

static void list_ends(struct ends *ends)
{
	AUTO_VECTOR struct u32_vector pids = {}, fds = {};

	directory__list_numbers(&pids, "/proc");
	vector__for_each (pid, &pids) {
		fds.count = 0;
		if (*pid != (uint32_t)getpid())
			directory__list_numbers(&fds, "/proc/%u/fd", *pid);
		vector__for_each (fd, &fds)
			add_end(ends, *pid, *fd);
	}
}

void carriers__find(int fd, struct u32_vector *pids)
{
	AUTO_VECTOR struct ends channels = {}, all = {};
	CLEANUP(id_map__deinit) struct id_map found = {};

	add_end(&channels, getpid(), fd);
	if (channels.count)
		list_ends(&all);
	for (size_t next = 0; next < channels.count; next++) {
		vector__for_each (end, &all) {
			if (!end->is_receiver || end->channel != channels.items[next].channel ||
			    id_map__get(&found, end->pid) != ID_NONE)
				continue;
			id_map__set(&found, end->pid, true);
			vector__push(pids, end->pid);
			vector__for_each (other, &all) {
				if (other->pid == end->pid && !other->is_receiver)
					vector__push(&channels, *other);
			}
		}
	}
}
