#include "util/symbol/safe_open.h"

#include "util/base/alloc.h"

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

static int resolve(int root, const char *path, int flags)
{
	const struct open_how how = { .flags = O_PATH | O_CLOEXEC | flags,
				      .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };

	return root == OWN_ROOT ? open(path, (int)how.flags)
				: (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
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
