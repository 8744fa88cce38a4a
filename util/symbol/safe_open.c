#include "util/symbol/safe_open.h"

#include "util/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

int reopen_regular(int handle)
{
	struct stat status;
	char path[32];

	if (fstat(handle, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = S_ISLNK(status.st_mode) ? ELOOP : EINVAL;
		return -1;
	}
	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* Before Linux 5.6, the only way not to leave a root is to take neither links nor "..". */
static int descend(int root, const char *path, int flags)
{
	CLEANUP(text_list__deinit) struct text_list names = {};
	int at = fcntl(root, F_DUPFD_CLOEXEC, 0);

	text_list__split(&names, path, "/");
	for (size_t i = 0; i < names.count && at >= 0; i++) {
		const int parent = at;
		const char *name = strcmp(names.items[i], "..") == 0 ? "" : names.items[i];

		at = openat(parent, name,
			    O_NOFOLLOW | (i + 1 < names.count ? O_PATH | O_CLOEXEC : flags));
		close(parent);
	}
	return at;
}

static int resolve(int root, const char *path, int flags)
{
	const struct open_how how = { .flags = O_PATH | O_CLOEXEC | flags,
				      .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };

	if (root == OWN_ROOT)
		return open(path, (int)how.flags);

	const int fd = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));

	return fd < 0 && errno == ENOSYS ? descend(root, path, (int)how.flags) : fd;
}

int open_in_root(int root, const char *path, bool follow_last_link)
{
	AUTO_CLOSE const int handle = resolve(root, path, follow_last_link ? 0 : O_NOFOLLOW);

	return handle < 0 ? -1 : reopen_regular(handle);
}

int directory_in_root(int root, const char *path)
{
	return resolve(root, path, O_DIRECTORY);
}

int process__open_root(int32_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/root", pid);

	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}
