#include "util/capture/binaries/containers.h"

#include "util/base/alloc.h"
#include "util/base/clock.h"
#include "util/base/helper_thread.h"
#include "util/symbol/safe_open.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

/* Until it is let go, a container's volumes stay mounted. */
#define SWEEP_INTERVAL (300 * NSEC_PER_MSEC)

static bool read_view(int32_t pid, struct view *view)
{
	char path[32];
	struct statx status = {};

	snprintf(path, sizeof(path), "/proc/%d/root", pid);
	if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_INO | STATX_MNT_ID, &status) < 0)
		return false;
	*view = (struct view){ status.stx_mnt_id,
			       makedev(status.stx_dev_major, status.stx_dev_minor),
			       status.stx_ino };
	return true;
}

static bool view__equal(const struct view *left, const struct view *right)
{
	return memcmp(left, right, sizeof(*left)) == 0;
}

static struct container container__open(int32_t pid, struct view view)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/ns/mnt", pid);

	return (struct container){ .view = view,
				   .root = process__open_root(pid),
				   .mount_namespace = open(path, O_RDONLY | O_CLOEXEC),
				   .present_root = -1 };
}

static void container__close(struct container *container)
{
	close_descriptor(&container->root);
	close_descriptor(&container->mount_namespace);
	close_descriptor(&container->present_root);
}

void containers__init(struct containers *containers)
{
	*containers = (struct containers){ .round = 1 };
	read_view(getpid(), &containers->ours);
}

void containers__deinit(struct containers *containers)
{
	while (containers->count)
		container__close(&containers->recent[--containers->count]);
}

bool containers__note(struct containers *containers, int32_t pid)
{
	struct container *recent = containers->recent;
	struct view view;
	size_t index = 0;

	if (!read_view(pid, &view))
		return false;
	if (view__equal(&view, &containers->ours))
		return true;
	while (index < containers->count && !view__equal(&view, &recent[index].view))
		index++;

	struct container seen =
		index < containers->count ? recent[index] : container__open(pid, view);

	containers->opened += index == containers->count;
	if (index == REMEMBERED_CONTAINERS)
		container__close(&recent[--index]);
	else if (index == containers->count)
		containers->count++;
	memmove(recent + 1, recent, index * sizeof(*recent));
	seen.pid = pid;
	seen.is_gone = false;
	recent[0] = seen;
	return true;
}

void containers__sweep(struct containers *containers)
{
	const uint64_t now = clock__now();
	size_t kept = 0;
	struct view view;

	containers->round++;
	if (now - containers->swept_at < SWEEP_INTERVAL)
		return;
	containers->swept_at = now;
	for (size_t i = 0; i < containers->count; i++) {
		struct container *container = &containers->recent[i];

		if (container->is_gone) {
			container__close(container);
			continue;
		}
		container->is_gone =
			!read_view(container->pid, &view) || !view__equal(&view, &container->view);
		containers->recent[kept++] = *container;
	}
	containers->count = kept;
}

/* Entering a namespace changes the root of all threads that share one, so this has its own. */
static void *open_present_root(void *argument)
{
	struct container *container = argument;

	if (unshare(CLONE_FS) == 0 && setns(container->mount_namespace, CLONE_NEWNS) == 0)
		container->present_root = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
	return NULL;
}

static int present_root(struct container *container, uint64_t round)
{
	pthread_t thread;

	if (container->entered_in == round)
		return container->present_root;
	container->entered_in = round;
	close_descriptor(&container->present_root);
	container->present_root = -1;
	if (helper_thread__start(&thread, open_present_root, container))
		pthread_join(thread, NULL);
	return container->present_root;
}

int containers__next_root(struct containers *containers, size_t *position)
{
	int root = -1;

	for (; root < 0 && *position < 2 * containers->count; ++*position) {
		struct container *container = &containers->recent[*position / 2];

		root = *position % 2 ? present_root(container, containers->round) : container->root;
	}
	return root;
}
